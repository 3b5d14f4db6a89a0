"""Beta.sample drops a last axis of size 1.

Severity: wrong
Line: paddle.distribution.Beta(Tensor([3, 1],"float32"), Tensor([3, 1],"float32")).sample(list[2,])
Source: the shape is documented as sample_shape + batch_shape + event_shape.
"""

import numpy as np
import paddle

samples = paddle.distribution.Beta(paddle.ones([3, 1]), paddle.ones([3, 1])).sample([2])
np.testing.assert_equal(list(samples.shape), [2, 3, 1])
