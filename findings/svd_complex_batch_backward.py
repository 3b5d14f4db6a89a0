"""The backward pass of svd raises, or gives a gradient of another shape, for a batch of complex matrices.

Severity: wrong
Line: paddle.linalg.svd(Tensor([2, 1, 1, 1],"complex128"))
Line: paddle.linalg.svd(Tensor([2, 3, 3],"complex128"))
Source: batches and complex dtypes are documented. The singular value of one element is its modulus.
"""

import numpy as np
import paddle

x = paddle.to_tensor(np.reshape([1j, 2], [2, 1, 1, 1]), stop_gradient=False)
paddle.linalg.svd(x)[1].sum().backward()
np.testing.assert_allclose(x.grad, np.reshape([1j, 1], [2, 1, 1, 1]), strict=True)
