"""pad, and with it zeropad2d, segfaults on a 0-D tensor.

Severity: invalid-crash
Class: trivial
Line: paddle.compat.nn.functional.pad(Tensor([],"float32"), list[1,1,], )
Line: paddle.nn.functional.zeropad2d(Tensor([],"float32"), list[1,0,2,3])
Source: there is no axis to pad, and Torch refuses the call.
"""

import paddle

try:
    paddle.compat.nn.functional.pad(paddle.ones([]), [1, 1])
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
