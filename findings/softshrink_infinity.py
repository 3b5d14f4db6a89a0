"""softshrink and thresholded_relu turn an infinity into NaN.

Severity: special
Class: trivial
Line: paddle.nn.functional.softshrink(Tensor([8, 8],"float32"))
Line: paddle.nn.functional.thresholded_relu(Tensor([8, 8],"float32"))
Options: --inputs special
Source: the documented branches give -inf and 0. Both kernels choose a branch by multiplying the others by 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.softshrink(paddle.to_tensor([-np.inf])), [-np.inf])
np.testing.assert_array_equal(F.thresholded_relu(paddle.to_tensor([-np.inf])), [0])
