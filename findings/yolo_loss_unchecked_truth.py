"""yolo_loss does not check that the centre of a true box lies in the grid, and goes outside its buffers.

Severity: invalid-crash
Line: paddle.vision.ops.yolo_loss(Tensor([1, 18, 2, 2],"float32"), Tensor([1, 1, 4],"float32",values=[100000.0,100000.0,0.5,0.5]), Tensor([1, 1],"int32"), list[10,13,16,30], list[0,1], 4, 0.1, 1)
Source: the boxes are documented to be scaled to [0, 1]. Boxes in pixels are an easy mistake.
"""

import numpy as np
import paddle

x, box = paddle.zeros([1, 6, 2, 2]), paddle.to_tensor([[[1e8, 1e8, 0.5, 0.5]]])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.vision.ops.yolo_loss(x, box, paddle.zeros([1, 1], "int32"), [10, 13], [0], 1, 0.5, 8)
