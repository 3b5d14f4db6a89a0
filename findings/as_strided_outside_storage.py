"""as_strided gives a view that reaches outside the storage, and its backward pass writes there.

Severity: not-refused
Line: paddle.as_strided(Tensor([6, 3],"float32"), list[3,8,], list[20,2,], 0)
Source: the view is documented to share the data of x, which has 18 elements. Torch raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.as_strided(paddle.ones([6, 3]), [3, 8], [20, 2])
