"""batch_norm reads past the end of a short weight or bias if it is given without the other.

Severity: invalid-crash
Line: paddle.nn.functional.batch_norm(Tensor([2, 3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), bias=Tensor([0],"float32"))
Source: there must be one value for each channel, and the call raises if a weight and a bias are both given.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    F.batch_norm(paddle.ones([2, 3]), paddle.zeros([3]), paddle.ones([3]), bias=paddle.zeros([1]))
