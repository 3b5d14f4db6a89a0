"""sparse_coo_tensor takes negative indices and sparse_csr_tensor any column, and to_dense then writes outside its result.

Severity: invalid-crash
Line: paddle.sparse.sparse_coo_tensor(Tensor([1, 1],"int64",values=[-1]), Tensor([1],"float32"), [2])
Source: the indices are places in the shape, and sparse_coo_tensor refuses one that is too large.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.sparse.sparse_coo_tensor([[-(1 << 40)]], [1.0], [2]).to_dense()
