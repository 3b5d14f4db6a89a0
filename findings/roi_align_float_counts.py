"""roi_align and distribute_fpn_proposals segfault on counts that are no integers.

Severity: invalid-crash
Line: paddle.vision.ops.roi_align(Tensor([2, 3, 11, 9],"float32"), Tensor([7, 4],"float32"), Tensor([2],"float32"), 3)
Source: boxes_num is documented as int32.
"""

import paddle

x, boxes = paddle.ones([2, 3, 11, 9]), paddle.ones([7, 4])
try:
    paddle.vision.ops.roi_align(x, boxes, paddle.to_tensor([3.0, 4.0]), 3)
except Exception as error:
    print("refused:", error)
else:
    raise AssertionError("the call was not refused")
