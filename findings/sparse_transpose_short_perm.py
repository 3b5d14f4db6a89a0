"""sparse.transpose of a CSR tensor segfaults if perm is shorter than the rank.

Severity: invalid-crash
Line: paddle.sparse.transpose(Tensor([3, 4, 17],"float64"), list[1,0,])
Source: perm is documented as a permutation of the axes.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.transpose(paddle.ones([3, 4, 17], "float64").to_sparse_csr(), [1, 0])
