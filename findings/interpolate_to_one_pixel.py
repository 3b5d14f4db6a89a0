"""interpolate to a size of 1 takes the corner, not the centre.

Severity: wrong
Reported: 46214
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 5, 7],"float32"), list[1,1,], mode="bilinear")
Source: without align_corners, the documented source of pixel 0 is 0.5 * in_size / out_size - 0.5.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.interpolate(paddle.to_tensor([[[[0.0, 10.0]]]]), [1, 1], mode="bilinear"), 5)
