"""matrix_exp refuses an empty batch.

Severity: refused
Class: trivial
Line: paddle.linalg.matrix_exp(Tensor([0, 3, 3],"float64"), )
Source: any batch dimensions are documented, and inv and det take an empty one.
"""

import paddle

assert list(paddle.linalg.matrix_exp(paddle.ones([0, 3, 3])).shape) == [0, 3, 3]
