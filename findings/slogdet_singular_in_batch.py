"""One singular matrix makes the gradient of slogdet NaN for its whole batch.

Severity: special
Line: none, because the logarithm of a singular matrix has no gradient, so such values are not judged.
Source: the matrices of a batch are independent, and the gradient at the identity is the identity.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[[1.0, 0], [0, 1]], [[0, 0], [0, 0]]], stop_gradient=False)
paddle.linalg.slogdet(x)[1, 0].backward()
np.testing.assert_allclose(x.grad[0], np.eye(2))
