"""sparse.reshape gives an empty tensor a shape that is not empty.

Severity: wrong
Class: trivial
Line: paddle.sparse.reshape(Tensor([5, 5, 0],"float32"), list[25,0,])
Source: a reshape keeps the number of elements. If the 0 copies a size, as is documented, the call must be refused.
"""

import contextlib

import paddle

x = paddle.zeros([5, 5, 0]).to_sparse_coo(3)
with contextlib.suppress(ValueError):
    shape = list(paddle.sparse.reshape(x, [25, 0]).shape)
    assert shape == [25, 0], shape
