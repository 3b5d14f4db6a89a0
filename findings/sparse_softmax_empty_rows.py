"""The sparse softmax segfaults on a matrix with no columns.

Severity: crash
Class: trivial
Line: paddle.sparse.nn.functional.softmax(Tensor([16, 0],"float64"))
Source: the result is documented to have the shape of x, and the dense softmax takes it.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    list(paddle.sparse.nn.functional.softmax(paddle.ones([16, 0]).to_sparse_csr()).shape), [16, 0]
)
