"""inner takes any tensor of one element for a scalar, and so gives the wrong shape.

Severity: wrong
Line: paddle.inner(Tensor([1, 1],"float32"), Tensor([3, 1],"float32"), )
Source: the documentation gives the shape x.shape[:-1] + y.shape[:-1].
"""

import paddle

out = paddle.inner(paddle.ones([1, 1]), paddle.ones([3, 1]))
assert list(out.shape) == [1, 3], out.shape
