"""fftn and its relatives segfault on a 0-D tensor.

Severity: invalid-crash
Class: trivial
Line: paddle.fft.ifftn(x=Tensor([],"float64"), )
Source: there is no axis to transform, and fft refuses such a tensor.
"""

import paddle

try:
    paddle.fft.ifftn(paddle.ones([], "float64"))
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
