"""sparse.abs of an empty complex tensor states another dtype than its values have.

Severity: wrong
Class: trivial
Line: paddle.sparse.abs(Tensor([8, 0, 32],"complex64"))
Source: the values are real for any other complex input, and to_dense raises on this result.
"""

import paddle

out = paddle.sparse.abs(paddle.ones([0, 2], "complex64").to_sparse_coo(2))
assert out.values().dtype == out.dtype
