"""hypot_ squares x before it reads y, so it is wrong if they share memory.

Severity: wrong
Class: trivial
Line: x = Tensor([3],"float32"); paddle.hypot_(x, x, )
Source: it is documented as the in-place version of hypot, and add_ and multiply_ take the same tensor twice.
"""

import numpy as np
import paddle

x = paddle.to_tensor([3.0])
np.testing.assert_allclose(paddle.hypot_(x, x), [18**0.5], rtol=1e-6)
