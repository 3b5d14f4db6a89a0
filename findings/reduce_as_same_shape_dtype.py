"""reduce_as keeps bool and int32 if there is nothing to sum.

Severity: wrong
Class: trivial
Line: paddle.reduce_as(Tensor([3, 2],"int32"), Tensor([3, 2],"int32"), )
Source: for these dtypes the result is documented as int64, and it is for every other shape.
"""

import paddle

x = paddle.ones([3, 2], "int32")
out = paddle.reduce_as(x, x)
assert out.dtype == paddle.int64, out.dtype
