"""roi_align and distribute_fpn_proposals take counts that are no integers, and then can segfault.

Severity: invalid-crash
Line: paddle.vision.ops.roi_align(Tensor([2, 3, 11, 9],"float32"), Tensor([7, 4],"float32"), Tensor([2],"float32"), 3)
Source: boxes_num is documented as int32.
"""

import numpy as np
import paddle

x, boxes = paddle.ones([2, 3, 11, 9]), paddle.ones([7, 4])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.vision.ops.roi_align(x, boxes, paddle.to_tensor([3.0, 4.0]), 3)
