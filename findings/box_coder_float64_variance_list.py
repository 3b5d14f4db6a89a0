"""box_coder decodes float64 boxes with garbage for a list of variances.

Severity: wrong
Line: paddle.vision.ops.box_coder(Tensor([3, 4],"float64"), list[0.1,0.1,0.2,0.2], Tensor([2, 3, 4],"float64"), "decode_center_size")
Source: the boxes are documented as float32 or float64, and the variances as a tensor or a list.
"""

import numpy as np
import paddle

prior, target = paddle.to_tensor([[0, 0, 1, 1]], "float64"), paddle.to_tensor([[[1, 1, 0, 0]]], "float64")
out = paddle.vision.ops.box_coder(prior, [0.5, 0.5, 0.25, 0.25], target, "decode_center_size")
np.testing.assert_allclose(out, [[[0.5, 0.5, 1.5, 1.5]]], rtol=1e-6)
