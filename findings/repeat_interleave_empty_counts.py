"""repeat_interleave refuses an empty tensor of counts for an empty axis.

Severity: refused
Class: trivial
Line: paddle.repeat_interleave(Tensor([2, 0],"float32"), Tensor([0],"int32"), 1)
Raises: can't be 0
Source: there is a count for each element of the axis, as is documented.
"""

import paddle

assert list(paddle.repeat_interleave(paddle.ones([2, 0]), paddle.ones([0], "int32"), 1).shape) == [2, 0]
