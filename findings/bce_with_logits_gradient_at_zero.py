"""binary_cross_entropy_with_logits and sigmoid_focal_loss have a wrong gradient at a logit of 0.

Severity: wrong
Line: paddle.nn.functional.binary_cross_entropy_with_logits(Tensor([2],"float32",values=[0.0]), Tensor([2],"float32",stop_gradient=True))
Source: the loss is smooth there, with the slope sigmoid(0) - label. A layer that starts at zero gives just such logits.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([0.0], stop_gradient=False)
F.binary_cross_entropy_with_logits(x, paddle.ones([1])).backward()
np.testing.assert_allclose(x.grad, [-0.5])
