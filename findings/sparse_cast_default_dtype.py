"""sparse.cast without value_dtype returns a tensor of no dtype, which no operator takes.

Severity: refused
Line: paddle.sparse.cast(Tensor([4],"float32"), "int32")
Raises: Selected wrong DataType `Undefined
Source: value_dtype is optional, and the result is documented to have the dtype of x.
"""

import numpy as np
import paddle

x = paddle.ones([2]).to_sparse_coo(1)
np.testing.assert_array_equal(paddle.sparse.cast(x, "int32").to_dense(), [1, 1])
