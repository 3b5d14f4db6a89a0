"""generate_proposals refuses its own default of return_rois_num.

Severity: refused
Line: paddle.vision.ops.generate_proposals(Tensor([1, 1, 1, 2],"float32"), Tensor([1, 4, 1, 2],"float32"), Tensor([1, 2],"float32"), Tensor([2, 4],"float32"), Tensor([2, 4],"float32"))
Raises: return_rois_num should be True
Source: False is documented as the default.
"""

import numpy as np
import paddle

scores, deltas, size = paddle.ones([1, 1, 1, 1]), paddle.zeros([1, 4, 1, 1]), paddle.full([1, 2], 20.0)
anchors = paddle.to_tensor([[0.0, 0, 5, 5]])
boxes = paddle.vision.ops.generate_proposals(scores, deltas, size, anchors, paddle.ones([1, 4]))[0]
np.testing.assert_allclose(boxes, anchors)
