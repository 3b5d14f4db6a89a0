"""sparse softmax divides by zero for an axis that is out of range.

Severity: invalid-crash
Line: paddle.sparse.nn.functional.softmax(Tensor([5, 7],"float32"), 2)
Source: a matrix has no axis 2, and the dense softmax checks that.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.nn.functional.softmax(paddle.ones([5, 7]).to_sparse_coo(2), 2)
