"""swapaxes raises IndexError for a tensor without dimensions.

Severity: refused
Class: trivial
Line: paddle.swapaxes(Tensor([],"float32"), 0, -1)
Raises: list index out of range
Source: such a tensor takes the axes 0 and -1 elsewhere in Paddle, as in Torch's function of this name.
"""

import paddle

assert list(paddle.swapaxes(paddle.ones([]), 0, -1).shape) == []
