"""The area mode of interpolate refuses scale_factor.

Severity: refused
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 4, 4],"float32"), scale_factor=0.5, mode="area")
Raises: can not be None in AREA mode
Source: either size or scale_factor is documented to do, with no exception for a mode.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.interpolate(paddle.ones([1, 1, 4, 4]), scale_factor=0.5, mode="area")
np.testing.assert_array_equal(out, np.ones([1, 1, 2, 2]))
