"""view and view_as refuse to give dimensions to a tensor that has none.

Severity: refused
Class: trivial
Line: paddle.view(Tensor([],"float32"), list[1,])
Raises: can not be viewed
Source: both shapes have one element, and the view from [1] to [] is given.
"""

import paddle

assert list(paddle.view(paddle.ones([]), [1]).shape) == [1]
