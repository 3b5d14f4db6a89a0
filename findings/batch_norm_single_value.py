"""In training, batch_norm returns its input if a channel has only one value.

Severity: wrong
Class: convention
Line: paddle.nn.functional.batch_norm(Tensor([1, 3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), True)
Source: by the documented formula, a value less its own mean is 0. That is of no use, and Torch refuses the call.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(
    F.batch_norm(paddle.full([1, 1], 5.0), paddle.zeros([1]), paddle.ones([1]), training=True), 0, atol=1e-4
)
