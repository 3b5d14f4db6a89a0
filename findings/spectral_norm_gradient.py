"""The gradient of SpectralNorm reaches only the same element of the weight, though sigma depends on all.

Severity: wrong
Line: paddle.nn.SpectralNorm([3, 4])(Tensor([3, 4],"float32"))
Source: the documented result, W / sigma(W), is the same for each multiple of W. So its gradient is orthogonal to W.
"""

import numpy as np
import paddle

weight = paddle.to_tensor([[3.0, 1.0], [1.0, 2.0]], stop_gradient=False)
paddle.nn.SpectralNorm([2, 2], power_iters=50)(weight)[0, 0].backward()
np.testing.assert_allclose((weight.grad * weight).sum().item(), 0, atol=1e-4)
