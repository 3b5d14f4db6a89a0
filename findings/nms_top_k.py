"""nms ignores top_k unless categories are given.

Severity: wrong
Line: paddle.vision.ops.nms(Tensor([40, 4],"float32"), 0.6, Tensor([40],"float32"), top_k=2)
Source: the documentation says that only the first top_k boxes are returned.
"""

import numpy as np
import paddle

boxes = paddle.to_tensor([[0.0, 0, 1, 1], [2, 2, 3, 3]])
np.testing.assert_array_equal(paddle.vision.ops.nms(boxes, 0.5, paddle.to_tensor([0.2, 0.9]), top_k=1), [1])
