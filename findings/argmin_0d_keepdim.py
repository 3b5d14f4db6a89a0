"""argmin and argmax of a 0-D tensor give the shape [1] with an axis and keepdim.

Severity: wrong
Class: trivial
Line: paddle.argmin(Tensor([],"float32"), -1, True, )
Source: with keepdim the result is documented to have the dimensions of x.
"""

import paddle

out = paddle.argmin(paddle.ones([]), -1, keepdim=True)
assert list(out.shape) == [], out.shape
