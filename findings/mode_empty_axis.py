"""mode divides by zero on an empty axis that is not the last.

Severity: invalid-crash
Class: trivial
Line: paddle.mode(Tensor([0, 3],"float32"), axis=0, )
Source: no elements have no mode, and Torch refuses the call.
"""

import paddle

try:
    paddle.mode(paddle.ones([0, 3]), axis=0)
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
