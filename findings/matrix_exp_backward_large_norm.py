"""The backward pass of matrix_exp raises once the matrix's norm is large enough to need squaring.

Severity: refused
Line: paddle.linalg.matrix_exp(Tensor([64, 64],"float32"))
Raises: modified by an inplace operation
Source: it has a gradient for smaller matrices, and the documentation sets no limit on the values.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[10.0, 0.0], [0.0, 10.0]], stop_gradient=False)
paddle.linalg.matrix_exp(x).trace().backward()
np.testing.assert_allclose(x.grad, np.exp(10) * np.eye(2), rtol=1e-4)
