"""Given last_epoch, CosineAnnealingDecay, LinearLR and CosineAnnealingWarmRestarts do not resume their schedules.

Severity: wrong
Line: paddle.optimizer.SGD(paddle.optimizer.lr.CosineAnnealingDecay(0.5, 10, last_epoch=4), parameters=[Tensor([4],"float32")])
Line: paddle.optimizer.SGD(paddle.optimizer.lr.LinearLR(0.5, 10, last_epoch=4), parameters=[Tensor([4],"float32")])
Line: paddle.optimizer.SGD(paddle.optimizer.lr.CosineAnnealingWarmRestarts(0.5, 2, last_epoch=4), parameters=[Tensor([4],"float32")])
Source: last_epoch is documented to restart training. Halfway to T_max, the documented cosine gives half the learning
    rate.
"""

import numpy as np
import paddle

scheduler = paddle.optimizer.lr.CosineAnnealingDecay(1.0, T_max=10, last_epoch=4)
np.testing.assert_allclose(scheduler(), 0.5)
