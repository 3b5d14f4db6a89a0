"""For an integer dtype, range gives its start though the end lies before it by less than a step.

Severity: wrong
Class: trivial
Line: paddle.range(start=1, end=0, step=2, dtype="int32", )
Source: the size is documented as floor((end - start) / step) + 1, which is 0, as it is for floats.
"""

import paddle

assert list(paddle.range(1, 0, 2, "int32").shape) == [0]
