"""The backward pass of eigvalsh mixes up the gradients of the matrices of a batch.

Severity: wrong
Line: paddle.linalg.eigvalsh(Tensor([2, 4, 4],"float32"))
Source: the matrices of a batch are independent, and the eigenvalues of a diagonal one are its diagonal.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[[1.0, 0], [0, 2]]] * 2, stop_gradient=False)
paddle.linalg.eigvalsh(x).backward(paddle.to_tensor([[1.0, 2], [3, 4]]))
np.testing.assert_allclose(x.grad, [np.diag([1, 2]), np.diag([3, 4])], atol=1e-5)
