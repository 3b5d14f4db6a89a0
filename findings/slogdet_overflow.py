"""slogdet overflows wherever the determinant does.

Severity: wrong
Line: paddle.linalg.slogdet(Tensor([300, 300],"float32"))
Source: it is documented as the logarithm of the absolute determinant, which is 115 here.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.linalg.slogdet(paddle.eye(50) * 10), [1, 50 * np.log(10)], rtol=1e-5)
