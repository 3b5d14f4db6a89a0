"""With transpose=True, ormqr does not conjugate Q, and with two batch axes it transposes the wrong ones.

Severity: wrong
Line: paddle.linalg.ormqr(Tensor([2, 2],"complex64"), Tensor([2],"complex64"), Tensor([2, 2],"complex64"), transpose=True)
Line: paddle.linalg.ormqr(Tensor([2, 2, 2, 2],"float32"), Tensor([2, 2, 2],"float32"), Tensor([2, 2, 2, 2],"float32"), transpose=True)
Source: Q is documented to be conjugated and transposed, and the arguments may have any batch axes. With a tau of 0, Q
    is the identity.
"""

import numpy as np
import paddle

x, tau, y = paddle.to_tensor([[1, 0], [1j, 1]]), paddle.to_tensor([1 + 0j, 0]), paddle.eye(2).astype("complex64")
q = paddle.linalg.ormqr(x, tau, y).numpy()
np.testing.assert_allclose(paddle.linalg.ormqr(x, tau, y, transpose=True), q.conj().T)

y = paddle.arange(16.0).reshape([2, 2, 2, 2])
np.testing.assert_array_equal(paddle.linalg.ormqr(paddle.ones_like(y), paddle.zeros([2, 2, 2]), y, transpose=True), y)
