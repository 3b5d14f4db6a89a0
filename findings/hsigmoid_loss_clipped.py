"""hsigmoid_loss clips its scores at 40.

Severity: special
Class: convention
Line: paddle.nn.functional.hsigmoid_loss(Tensor([24, 2],"float32"), Tensor([24, 1],"int64"), 4, Tensor([3, 2],"float32"))
Options: --inputs special
Source: a node is documented as a binary classifier, whose cost grows with a wrong score. The clip guards against
    overflow.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.hsigmoid_loss(paddle.to_tensor([[100.0], [100.0]]), paddle.to_tensor([0, 1]), 2, paddle.ones([1, 1]))
np.testing.assert_allclose(loss.max(), 100, rtol=1e-5)
