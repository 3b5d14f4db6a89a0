"""solve does not check the length of a vector y, and goes outside its buffers.

Severity: invalid-crash
Line: paddle.linalg.solve(Tensor([3, 3],"float64"), Tensor([6],"float64"), )
Source: y is documented to have the M rows of x.
"""

import paddle

try:
    paddle.linalg.solve(paddle.eye(3), paddle.ones([6]))
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
