"""The sign of a complex determinant has no gradient in slogdet.

Severity: wrong
Class: trivial
Line: paddle.linalg.slogdet(Tensor([3, 3],"complex64"))
Source: the sign is documented as det / abs(det), which is smooth.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1j]], stop_gradient=False)
paddle.linalg.slogdet(x)[0].real().backward()
np.testing.assert_allclose(x.grad, [[1]], atol=1e-5)
