"""Tensor.contiguous moves its input to new memory, so a view stops being one.

Severity: wrong
Line: paddle.Tensor.contiguous(Tensor(paddle.Size([3, 4]),"float32",is_contiguous=False,strides=[1, 3]))
Source: the tensor itself is documented to be returned only if it is contiguous already. Torch leaves the view as it
is.
"""

import paddle

x = paddle.zeros([2, 3])
view = x.T
view.contiguous()
view[0, 0] = 1
assert x[0, 0].item() == 1
