"""sparse max_pool3d aborts on a negative kernel size.

Severity: invalid-crash
Class: trivial
Line: paddle.sparse.nn.functional.max_pool3d(Tensor([2, 5, 6, 5, 3],"float32"), -2, 2, 1)
Source: a size is positive.
"""

import numpy as np
import paddle

x = paddle.ones([1, 4, 4, 4, 1]).to_sparse_coo(4)
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.nn.functional.max_pool3d(x, -2, 2, 1)
