"""lp_pool gives 1 for a norm_type of -inf.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.lp_pool2d(Tensor([1, 2, 4, 4],"float32"), -math.inf, 2)
Source: the documented formula tends to the least value of the window. For +inf, Paddle does give the largest.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.lp_pool2d(paddle.full([1, 1, 2, 2], 3.0), -np.inf, 2), 3)
