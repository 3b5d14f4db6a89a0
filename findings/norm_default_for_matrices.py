"""Over two axes, the default of linalg.norm is the largest singular value.

Severity: wrong
Line: paddle.linalg.norm(Tensor([3, 4],"float32"), None, list[0,1,])
Source: for matrices, p=None is documented as the Frobenius norm.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.linalg.norm(paddle.eye(2), axis=[0, 1]), 2**0.5, rtol=1e-5)
