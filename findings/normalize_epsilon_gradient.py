"""The gradient of normalize adds epsilon to norms of any size.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.normalize(Tensor([4, 6],"float32"), epsilon=0.1)
Source: the documentation gives x / max(norm, epsilon), so a vector of one element always becomes 1. The default is too
    small to matter.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[1.0]], stop_gradient=False)
F.normalize(x, epsilon=0.1).backward()
np.testing.assert_allclose(x.grad, 0, atol=1e-5)
