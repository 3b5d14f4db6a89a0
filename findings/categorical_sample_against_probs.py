"""Categorical draws its classes with other probabilities than probs gives.

Severity: wrong
Reported: 54733
Line: paddle.distribution.Categorical(Tensor([2],"float32",values=[1.0,3.0])).probs(Tensor([1],"int64",values=[0]))
Source: probs is documented as the probability of a class. It normalises the argument, while sample takes its softmax.
"""

import numpy as np
import paddle

paddle.seed(0)
distribution = paddle.distribution.Categorical(paddle.to_tensor([1.0, 3.0]))
share = (distribution.sample([10_000]).numpy() == 0).mean()
np.testing.assert_allclose(share, distribution.probs(paddle.to_tensor([0])).item(), atol=0.03)
