"""floor_divide lets a 0-D tensor widen its result.

Severity: wrong
Class: trivial
Line: paddle.floor_divide(Tensor([3],"float32"), Tensor([],"float64"), )
Source: divide, remainder and the other operators take a 0-D tensor for a number, and Paddle's type_promotion.h lists
floor_divide with them.
"""

import paddle

x, y = paddle.ones([3]), paddle.ones([], "float64")
assert (x // y).dtype == (x % y).dtype, (x // y).dtype
