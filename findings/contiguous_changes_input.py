"""Tensor.contiguous moves its input to new memory, so a view stops being one.

Severity: wrong
Line: none, because only a write through the view shows it.
Source: the tensor itself is documented to be returned only if it is contiguous already. Torch leaves the view as it
is.
"""

import paddle

x = paddle.zeros([2, 3])
view = x.T
view.contiguous()
view[0, 0] = 1
assert x[0, 0].item() == 1
