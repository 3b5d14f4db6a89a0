"""dice_loss leaves epsilon out of the numerator.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.dice_loss(Tensor([3, 4],"float32"), Tensor([3, 1],"int64"), 1.0)
Source: epsilon is documented to be added to the numerator and the denominator, so a perfect prediction costs nothing.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.dice_loss(paddle.to_tensor([[0.0, 1.0]]), paddle.to_tensor([[1]]), epsilon=1.0)
np.testing.assert_allclose(loss, 0, atol=1e-6)
