"""multi_margin_loss takes margin / C from a float64 loss in float32.

Severity: precision
Class: trivial
Line: paddle.nn.functional.multi_margin_loss(Tensor([4, 3],"float64"), Tensor([4],"int64"))
Source: by the documented formula, a class that leads by more than the margin costs nothing. Here the loss is negative.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.multi_margin_loss(paddle.to_tensor([[9.0, 0.0, 0.0]], "float64"), paddle.to_tensor([0]))
np.testing.assert_allclose(loss, 0, atol=1e-12)
