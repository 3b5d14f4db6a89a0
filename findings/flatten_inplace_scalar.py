"""flatten_ refuses a tensor without dimensions, which flatten takes.

Severity: refused
Class: trivial
Line: paddle.flatten_(Tensor([],"float32"))
Raises: start_axis should be
Source: it is documented as the in-place version of flatten.
"""

import paddle

assert list(paddle.flatten_(paddle.ones([])).shape) == [1]
