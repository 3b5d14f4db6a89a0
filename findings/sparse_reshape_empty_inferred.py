"""sparse.reshape divides by zero to infer a size beside an empty axis.

Severity: invalid-crash
Class: trivial
Line: paddle.sparse.reshape(Tensor([6, 0, 3],"float32"), list[-1,0,3,])
Source: the -1 could be any size, and NumPy raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.reshape(paddle.ones([6, 0, 3]).to_sparse_coo(3), [-1, 0, 3])
