"""sparse_coo_tensor cannot infer the shape of a tensor that stores nothing.

Severity: refused
Class: trivial
Line: paddle.sparse.sparse_coo_tensor(Tensor([2, 0],"int64"), Tensor([0],"float32"))
Raises: Cannot perform reduction
Source: the default is documented as the smallest shape that holds all elements.
"""

import numpy as np
import paddle

x = paddle.sparse.sparse_coo_tensor(paddle.zeros([2, 0], "int64"), paddle.zeros([0]))
np.testing.assert_array_equal(list(x.shape), [0, 0])
