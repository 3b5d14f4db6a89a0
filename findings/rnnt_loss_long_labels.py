"""rnnt_loss does not check its lengths against its input, and goes outside its buffers.

Severity: invalid-crash
Line: paddle.nn.functional.rnnt_loss(Tensor([1, 2, 1, 3],"float64"), Tensor([1, 2000],"int32"), Tensor([1],"int32"), Tensor([1],"int32"))
Source: the third axis of the input must be one longer than the labels, as in the docstring's example. Its text gives
    both the length Umax, which already overruns. Negative lengths do too.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

scores, label = paddle.zeros([1, 2, 1, 3]), paddle.ones([1, 1000000], "int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.rnnt_loss(scores, label, paddle.to_tensor([2], "int32"), paddle.to_tensor([1000000], "int32"))
