"""ctc_loss and rnnt_loss read past lengths and labels that are fewer than the batch.

Severity: invalid-crash
Line: paddle.nn.functional.ctc_loss(Tensor([4, 4, 6],"float32"), Tensor([4, 2],"int32"), Tensor([0],"int64"), Tensor([4],"int64"))
Source: the lengths are documented to have the shape [batch_size].
"""

import numpy as np
import paddle
import paddle.nn.functional as F

scores, labels = paddle.ones([4, 4, 6]), paddle.ones([4, 2], "int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.ctc_loss(scores, labels, paddle.zeros([0], "int64"), paddle.full([4], 2, "int64"))
