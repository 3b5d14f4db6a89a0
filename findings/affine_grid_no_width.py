"""affine_grid divides by zero for an image without pixels.

Severity: crash
Class: trivial
Line: paddle.nn.functional.affine_grid(Tensor([2, 2, 3],"float32"), list[2,1,2,0])
Source: the result is documented to have the shape [N, H, W, 2].
"""

import paddle
import paddle.nn.functional as F

assert F.affine_grid(paddle.ones([2, 2, 3]), [2, 1, 2, 0]).shape == [2, 2, 0, 2]
