"""sparse.sum of int32 along an axis states int64, but its values stay int32.

Severity: wrong
Line: paddle.sparse.sum(Tensor([2, 5],"int32"), 1)
Source: the result for int32 is documented as int64, as that of paddle.sum is.
"""

import paddle

x = paddle.ones([2, 2], "int32").to_sparse_coo(2)
assert paddle.sparse.sum(x, 1).values().dtype == paddle.int64
