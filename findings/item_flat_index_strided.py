"""Tensor.item with one index reads the storage in order, and so returns another element of a view.

Severity: wrong
Line: paddle.Tensor.item(Tensor([3, 2],"float32",strides=[1,3]), 1)
Source: one index is documented to count in the flattened tensor.
"""

import paddle

x = paddle.arange(6).reshape([2, 3]).T
assert x.item(1) == x.flatten().item(1) == 3, x.item(1)
