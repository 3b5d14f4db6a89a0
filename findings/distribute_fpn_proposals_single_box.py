"""distribute_fpn_proposals gives every image of a batch a copy of a single box.

Severity: wrong
Line: paddle.vision.ops.distribute_fpn_proposals(Tensor([1, 4],"float32"), 2, 5, 4, 224, rois_num=Tensor([3],"int32"))
Source: each box goes to one level, and rois_num says which image it belongs to.
"""

import numpy as np
import paddle

box, counts = paddle.to_tensor([[0.0, 0, 50, 50]]), paddle.to_tensor([0, 1, 0], "int32")
_, _, per_level = paddle.vision.ops.distribute_fpn_proposals(box, 2, 3, 4, 224, rois_num=counts)
np.testing.assert_array_equal(per_level[0], [0, 1, 0])
