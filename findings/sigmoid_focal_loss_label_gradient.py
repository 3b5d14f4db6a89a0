"""sigmoid_focal_loss gives a label only a part of its gradient.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.sigmoid_focal_loss(Tensor([1],"float32"), Tensor([1],"float32"))
Source: with gamma 0 and alpha 0.5, the documented loss is half the cross entropy, whose slope by the label is -logit.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

label = paddle.to_tensor([1.0], stop_gradient=False)
F.sigmoid_focal_loss(paddle.to_tensor([2.0]), label, alpha=0.5, gamma=0.0).backward()
np.testing.assert_allclose(label.grad, [-1], rtol=1e-5)
