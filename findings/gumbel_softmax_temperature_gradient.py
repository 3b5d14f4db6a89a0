"""The gradient of gumbel_softmax lacks the factor 1 / temperature.

Severity: wrong
Line: paddle.nn.functional.gumbel_softmax(Tensor([6, 5],"float32"), 2.5)
Source: the documentation gives softmax((x + noise) / temperature).
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([0.0, 0.0], stop_gradient=False)
y = F.gumbel_softmax(x, 4.0)
y[0].backward()
np.testing.assert_allclose(x.grad[0], y[0].item() * y[1].item() / 4, rtol=1e-4)
