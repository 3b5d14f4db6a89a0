"""elu, celu and selu compute exp(x) - 1, and so lose a small x.

Severity: precision
Class: trivial
Line: paddle.nn.functional.elu(Tensor([8, 16],"float32"))
Source: the documented exp(x) - 1 is about x there. Torch uses expm1.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.nn.functional.elu(paddle.to_tensor([-1e-9])), [-1e-9], rtol=1e-3)
