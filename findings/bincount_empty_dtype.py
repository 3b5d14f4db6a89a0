"""bincount sums the weights of an empty input as integers.

Severity: wrong
Class: trivial
Line: paddle.bincount(Tensor([0],"int64"), Tensor([0],"float32"), 3)
Source: the sums have the dtype of the weights for any other input.
"""

import paddle

assert paddle.bincount(paddle.zeros([0], "int64"), paddle.zeros([0]), 3).dtype == paddle.float32
