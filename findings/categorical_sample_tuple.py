"""A batch of Categorical distributions refuses a tuple as the shape of a sample.

Severity: refused
Line: paddle.distribution.Categorical(Tensor([2, 3],"float32")).sample(tuple(4,))
Raises: can only concatenate tuple
Source: shape is documented as a sequence, and a single distribution takes a tuple.
"""

import numpy as np
import paddle

samples = paddle.distribution.Categorical(paddle.ones([2, 3])).sample((4,))
np.testing.assert_array_equal(samples.shape, [4, 2])
