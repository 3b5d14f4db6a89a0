"""With transpose=True, ormqr does not conjugate Q.

Severity: wrong
Line: paddle.linalg.ormqr(Tensor([2, 2],"complex64"), Tensor([2],"complex64"), Tensor([2, 2],"complex64"), transpose=True)
Source: Q is documented to be conjugated and transposed.
"""

import numpy as np
import paddle

x, tau, y = paddle.to_tensor([[1, 0], [1j, 1]]), paddle.to_tensor([1 + 0j, 0]), paddle.eye(2).astype("complex64")
q = paddle.linalg.ormqr(x, tau, y).numpy()
np.testing.assert_allclose(paddle.linalg.ormqr(x, tau, y, transpose=True), q.conj().T)
