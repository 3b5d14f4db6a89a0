"""gammainc is computed as 1 - gammaincc, and so loses a small result.

Severity: precision
Class: trivial
Line: paddle.gammainc(Tensor([8, 16],"float32"), Tensor([8, 16],"float32"))
Source: by the documented integral, gammainc(1, y) is 1 - exp(-y), which is about y.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.gammainc(paddle.ones([1]), paddle.to_tensor([1e-9])), [1e-9], rtol=1e-3)
