"""ctc_loss divides by zero if all label sequences have length 0.

Severity: crash
Line: paddle.nn.functional.ctc_loss(Tensor([5, 2, 4],"float32"), Tensor([2, 0],"int32"), Tensor([2],"int64"), Tensor([2],"int64"))
Source: an empty sequence has a loss, that of all blanks: here 5 steps with 4 equal classes.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.ctc_loss(
    paddle.ones([5, 2, 4]),
    paddle.zeros([2, 0], "int32"),
    paddle.to_tensor([5, 5]),
    paddle.to_tensor([0, 0]),
    reduction="none",
)
np.testing.assert_allclose(loss, [5 * np.log(4)] * 2, rtol=1e-5)
