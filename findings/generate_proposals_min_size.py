"""generate_proposals takes a min_size under 1 as 1.

Severity: wrong
Class: convention
Line: paddle.vision.ops.generate_proposals(Tensor([1, 3, 6, 7],"float32"), Tensor([1, 12, 6, 7],"float32"), Tensor([1, 2],"float32"), Tensor([126, 4],"float32"), Tensor([126, 4],"float32"), return_rois_num=True)
Source: only boxes under min_size are documented to go, and its default is 0.1. Dropping boxes under a pixel is
    defensible.
"""

import numpy as np
import paddle

scores, deltas, size = paddle.ones([1, 1, 1, 2]), paddle.zeros([1, 4, 1, 2]), paddle.full([1, 2], 20.0)
anchors, variances = paddle.to_tensor([[0, 0, 5, 5], [8, 8, 8.5, 8.5]]), paddle.ones([2, 4])
*_, count = paddle.vision.ops.generate_proposals(scores, deltas, size, anchors, variances, return_rois_num=True)
np.testing.assert_array_equal(count, [2])
