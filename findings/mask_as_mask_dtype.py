"""sparse.mask_as refuses a mask whose dtype is not that of x.

Severity: refused
Class: trivial
Line: paddle.sparse.mask_as(Tensor([5, 3],"float32"), Tensor([5, 3],"int32"))
Raises: does not match the type of data
Source: only the indices of the mask are documented to be used, and no dtype is asked of it.
"""

import numpy as np
import paddle

mask = paddle.eye(2, dtype="int32").to_sparse_coo(2)
np.testing.assert_array_equal(paddle.sparse.mask_as(paddle.ones([2, 2]), mask).to_dense(), np.eye(2))
