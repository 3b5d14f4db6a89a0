"""generate_proposals segfaults on an empty img_size.

Severity: invalid-crash
Class: trivial
Line: paddle.vision.ops.generate_proposals(Tensor([1, 1, 1, 2],"float32"), Tensor([1, 4, 1, 2],"float32"), Tensor([1, 0],"float32"), Tensor([2, 4],"float32"), Tensor([2, 4],"float32"), return_rois_num=True)
Source: img_size is documented to have the shape [N, 2].
"""

import numpy as np
import paddle

scores, deltas, anchors = paddle.ones([1, 1, 1, 2]), paddle.zeros([1, 4, 1, 2]), paddle.ones([2, 4])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.vision.ops.generate_proposals(scores, deltas, paddle.ones([1, 0]), anchors, anchors, return_rois_num=True)
