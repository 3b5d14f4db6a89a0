"""unique_consecutive crashes on a negative axis that is out of range.

Severity: invalid-crash
Line: paddle.unique_consecutive(Tensor([100],"float64"), return_inverse=True, return_counts=True, axis=-2, )
Source: a vector has no such axis, and unique refuses it.
"""

import paddle

try:
    paddle.unique_consecutive(paddle.ones([100], "float64"), True, True, axis=-2)
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
except MemoryError as error:
    raise AssertionError("a size was read from outside the shape") from error
else:
    raise AssertionError("the call was not refused")
