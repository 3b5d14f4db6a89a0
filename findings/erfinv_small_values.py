"""erfinv is 0 for a small argument.

Severity: precision
Class: trivial
Line: paddle.erfinv(Tensor([8, 16],"float32"))
Source: erfinv(erf(x)) is documented to be x.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.erfinv(paddle.erf(paddle.to_tensor([1e-9]))), [1e-9], rtol=1e-3)
