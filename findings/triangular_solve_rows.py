"""triangular_solve does not check the rows of y, and goes outside its buffers.

Severity: invalid-crash
Line: paddle.linalg.triangular_solve(x=Tensor([4, 4],"float64"), y=Tensor([5, 4],"float64"), upper=False, )
Source: y is documented to have the M rows of x.
"""

import paddle

try:
    paddle.linalg.triangular_solve(paddle.eye(4), paddle.ones([5, 4]), upper=False)
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
