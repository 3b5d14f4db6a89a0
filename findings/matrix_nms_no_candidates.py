"""matrix_nms segfaults if nms_top_k is 0.

Severity: crash
Class: trivial
Line: paddle.vision.ops.matrix_nms(Tensor([1, 8, 4],"float32"), Tensor([1, 2, 8],"float32"), 0.1, 0.0, 0, 10)
Source: any nms_top_k over -1 is documented as the number of candidates that are kept.
"""

import paddle

boxes = paddle.to_tensor([[[0.0, 0, 1, 1], [0, 0, 0.5, 0.5]]])
found = paddle.vision.ops.matrix_nms(boxes, paddle.ones([1, 2, 2]), 0.1, 0.0, 0, 10)[0]
assert found.shape == [0, 6]
