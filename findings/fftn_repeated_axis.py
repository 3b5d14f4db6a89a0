"""fftn, fft2 and their relatives abort when an axis comes twice.

Severity: invalid-crash
Line: paddle.fft.fft2(Tensor([2, 4, 2],"complex64"), axes=tuple(2,2,), )
Source: the axes are checked for their range only. The reductions refuse a repeated axis.
"""

import paddle

try:
    paddle.fft.fft2(paddle.ones([2, 4, 2], "complex64"), axes=(2, 2))
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
