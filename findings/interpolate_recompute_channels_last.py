"""With recompute_scale_factor, interpolate and Upsample scale the sizes of the wrong axes if the channels come last.

Severity: wrong
Line: paddle.nn.functional.interpolate(Tensor([1, 4, 6, 3],"float32"), scale_factor=2.0, data_format="NHWC", recompute_scale_factor=True)
Line: paddle.nn.Upsample(scale_factor=2.0, data_format="NHWC", recompute_scale_factor=True)(Tensor([1, 4, 6, 3],"float32"))
Source: scale_factor is documented to multiply the height and the width. Paddle multiplies the width and the channels.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.interpolate(paddle.ones([1, 4, 6, 3]), scale_factor=2.0, data_format="NHWC", recompute_scale_factor=True)
np.testing.assert_equal(list(out.shape), [1, 8, 12, 3])
