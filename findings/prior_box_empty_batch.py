"""prior_box gives boxes of zeros for an empty batch.

Severity: wrong
Class: trivial
Line: paddle.vision.ops.prior_box(Tensor([0, 1, 1, 1],"float32"), Tensor([1, 1, 4, 4],"float32"), list[2.0,])
Source: the boxes depend only on the heights and widths, and have no batch axis.
"""

import numpy as np
import paddle

boxes, _ = paddle.vision.ops.prior_box(paddle.ones([0, 1, 1, 1]), paddle.ones([1, 1, 4, 4]), [2.0])
np.testing.assert_allclose(boxes.flatten(), [0.25, 0.25, 0.75, 0.75])
