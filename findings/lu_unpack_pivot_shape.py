"""lu_unpack does not check the shape of the pivots, and goes outside its buffers.

Severity: invalid-crash
Line: paddle.linalg.lu_unpack(Tensor([1, 5],"float32"), Tensor([5],"int32"), )
Source: the pivots are documented as those of lu, which gives min(m, n) for each matrix.
"""

import paddle

try:
    paddle.linalg.lu_unpack(paddle.ones([1, 5]), paddle.ones([5], "int32"))
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
