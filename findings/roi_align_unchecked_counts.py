"""roi_align and roi_pool do not check that boxes_num adds up to the boxes, and write past a buffer.

Severity: invalid-crash
Line: paddle.vision.ops.roi_align(Tensor([1, 3, 3, 3],"float32"), Tensor([3, 4],"float32"), Tensor([1],"int32",values=[100000000]), 2)
Line: paddle.vision.ops.roi_pool(Tensor([1, 3, 3, 3],"float32"), Tensor([3, 4],"float32"), Tensor([1],"int32",values=[100000000]), 2)
Source: boxes_num is documented as the number of boxes in each image. psroi_pool checks their sum.
"""

import numpy as np
import paddle

x, boxes = paddle.ones([1, 3, 3, 3]), paddle.ones([3, 4])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.vision.ops.roi_align(x, boxes, paddle.to_tensor([100000000], "int32"), 2)
