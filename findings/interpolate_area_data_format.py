"""The area mode of interpolate resizes the last two axes, whatever data_format says.

Severity: wrong
Line: paddle.nn.functional.interpolate(Tensor([1, 6, 6, 2],"float32"), list[3,3,], mode="area", data_format="NHWC")
Source: size is documented as the height and width, and data_format as where they are.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.interpolate(paddle.ones([1, 6, 6, 2]), [3, 3], mode="area", data_format="NHWC")
np.testing.assert_array_equal(list(out.shape), [1, 3, 3, 2])
