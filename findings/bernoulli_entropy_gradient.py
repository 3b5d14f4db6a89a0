"""The gradient of the entropy of Bernoulli is 0, so an entropy bonus has no effect.

Severity: wrong
Line: paddle.distribution.Bernoulli(Tensor([3],"float32")).entropy()
Line: paddle.nn.functional.sigmoid_focal_loss(Tensor([4, 5],"float32"), Tensor([4, 5],"float32"))
Source: the derivative of -p log(p) - (1 - p) log(1 - p) is log((1 - p) / p). Paddle passes p as the label of a cross
    entropy on logits, which gets no gradient. So the label of sigmoid_focal_loss gets only a part of its own.
"""

import numpy as np
import paddle

probs = paddle.to_tensor([0.2], stop_gradient=False)
paddle.distribution.Bernoulli(probs).entropy().backward()
np.testing.assert_allclose(probs.grad, [np.log(4)], rtol=1e-5)
