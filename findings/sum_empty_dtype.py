"""sum ignores its dtype argument for an empty input.

Severity: wrong
Class: trivial
Line: paddle.sum(Tensor([0, 3],"float32"), 0, "float64")
Source: dtype is documented as the dtype of the result.
"""

import paddle

assert paddle.sum(paddle.zeros([0, 3]), 0, "float64").dtype == paddle.float64
