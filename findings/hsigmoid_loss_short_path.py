"""hsigmoid_loss charges a short path log 2 for a node that it lacks.

Severity: wrong
Line: paddle.nn.functional.hsigmoid_loss(Tensor([12, 5],"float32"), Tensor([12, 1],"int64"), 5, Tensor([4, 5],"float32"))
Source: the loss is documented as the sum over the nodes on a class's path, so the classes' probabilities add up to 1.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.hsigmoid_loss(paddle.ones([3, 1]), paddle.arange(3), 3, paddle.zeros([2, 1]))
np.testing.assert_allclose((-loss).exp().sum(), 1, rtol=1e-5)
