"""graph_khop_sampler aborts the process on a negative sample size.

Severity: invalid-crash
Class: trivial
Line: paddle.incubate.graph_khop_sampler(Tensor([30],"int64"), Tensor([11],"int64"), Tensor([3],"int64"), [2, -2])
Source: a size is documented as a number of neighbors, so a negative one should raise, as it does for the first hop.
"""

import paddle

row, colptr = paddle.to_tensor([1, 2, 0, 2, 0, 1]), paddle.to_tensor([0, 2, 4, 6])
try:
    paddle.incubate.graph_khop_sampler(row, colptr, paddle.to_tensor([0]), [2, -2])
except ValueError:
    pass
else:
    raise AssertionError("the call was not refused")
