"""The backward pass of eigh and eig uses the first matrix's eigenvalue gradients for the whole batch.

Severity: wrong
Line: paddle.linalg.eigh(Tensor([2, 4, 4],"float32"))
Line: paddle.linalg.eig(Tensor([2, 4, 4],"float32"))
Source: the matrices of a batch are independent, and the eigenvalues of a diagonal one are its diagonal.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[[1.0, 0], [0, 2]]] * 2, stop_gradient=False)
paddle.linalg.eigh(x)[0].backward(paddle.to_tensor([[1.0, 2], [3, 4]]))
np.testing.assert_allclose(x.grad, [np.diag([1, 2]), np.diag([3, 4])], atol=1e-5)
