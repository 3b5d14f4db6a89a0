"""lerp, and so quantile, refuses more than six dimensions.

Severity: refused
Class: trivial
Line: paddle.lerp(Tensor([2, 1, 1, 1, 1, 1, 2],"float32"), Tensor([2],"float32"), 0.5, )
Source: both are documented for N-D tensors, and add takes these.
"""

import numpy as np
import paddle

out = paddle.lerp(paddle.zeros([1] * 7), paddle.ones([1]), 0.5)
np.testing.assert_array_equal(out, np.full([1] * 7, 0.5))
