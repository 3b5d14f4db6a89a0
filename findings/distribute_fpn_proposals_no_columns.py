"""distribute_fpn_proposals segfaults on boxes that have no coordinates.

Severity: invalid-crash
Class: trivial
Line: paddle.vision.ops.distribute_fpn_proposals(Tensor([3, 0],"float32"), 2, 5, 4, 224, rois_num=Tensor([1],"int32"))
Source: the boxes are documented to have the shape [N, 4].
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.vision.ops.distribute_fpn_proposals(
        paddle.ones([3, 0]), 2, 5, 4, 224, rois_num=paddle.to_tensor([3], "int32")
    )
