"""adaptive_log_softmax_with_loss returns garbage for float labels.

Severity: wrong
Line: paddle.nn.functional.adaptive_log_softmax_with_loss(Tensor([8, 4],"float32"), Tensor([8],"float32"), Tensor([4, 3],"float32"), list[list[Tensor([4, 2],"float32"), Tensor([2, 2],"float32")]], list[2,4])
Source: the labels are documented as float32 or float64. With weights of zero, each of the 3 entries of the head is as
    likely.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

tail = [[paddle.zeros([2, 1]), paddle.zeros([1, 2])]]
label = paddle.to_tensor([0.0, 1.0, 2.0, 3.0])
out, _ = F.adaptive_log_softmax_with_loss(paddle.ones([4, 2]), label, paddle.zeros([2, 3]), tail, [2, 4])
np.testing.assert_allclose(out.exp(), [1 / 3, 1 / 3, 1 / 6, 1 / 6], rtol=1e-5)
