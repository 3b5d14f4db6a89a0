"""sparse.mask_as does not check the shape of a CSR mask, and reads outside x.

Severity: invalid-crash
Line: paddle.sparse.mask_as(Tensor([1, 0, 1],"float64"), Tensor([1, 1, 1],"float64"))
Source: the mask is documented to have the shape of x.
"""

import numpy as np
import paddle

mask = paddle.ones([1, 1, 1]).to_sparse_csr()
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.sparse.mask_as(paddle.ones([1, 0, 1]), mask)
