"""If scale has a larger shape than loc, Normal.rsample and LogNormal.rsample use one noise for all of it.

Severity: wrong
Line: paddle.distribution.Normal(Tensor([1],"float32"), Tensor([4],"float32")).rsample(list[5,])
Line: paddle.distribution.Normal(Tensor([1],"float32"), Tensor([4],"float32")).mean
Source: the distributions of a batch are documented as independent, and sample draws them so. The batch shape is taken
from loc alone, which also gives mean and variance the shape of one parameter.
"""

import numpy as np
import paddle

paddle.seed(0)
samples = paddle.distribution.Normal(paddle.zeros([1]), paddle.ones([2])).rsample([1000]).numpy()
np.testing.assert_allclose(np.corrcoef(samples.T)[0, 1], 0, atol=0.2)
