"""multi_margin_loss is off by margin / C for a negative margin.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.multi_margin_loss(Tensor([6, 5],"float32"), Tensor([6],"int64"), margin=-1.0)
Source: the documented sum leaves out the label's own class. Paddle subtracts that term without clipping it at 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.multi_margin_loss(paddle.zeros([1, 2]), paddle.to_tensor([0]), margin=-1.0)
np.testing.assert_allclose(loss, 0)
