"""distribute_fpn_proposals refuses its own default of rois_num.

Severity: refused
Line: paddle.vision.ops.distribute_fpn_proposals(Tensor([9, 4],"float32"), 2, 5, 4, 224)
Raises: rois_num should not be None
Source: rois_num is documented as optional, and None by default.
"""

import numpy as np
import paddle

box = paddle.to_tensor([[0.0, 0, 50, 50]])
np.testing.assert_allclose(paddle.vision.ops.distribute_fpn_proposals(box, 2, 3, 4, 224)[0][0], box)
