"""sample_neighbors and its relatives do not check the input nodes, and read outside colptr.

Severity: invalid-crash
Line: paddle.geometric.sample_neighbors(Tensor([4],"int64"), Tensor([3],"int64"), Tensor([1],"int64",values=[1099511627776]), 1)
Line: paddle.geometric.sample_neighbors(Tensor([30],"int64"), Tensor([0],"int64"), Tensor([5],"int64"), 3)
Source: the input nodes are nodes of the graph, for each of which colptr has an element.
"""

import numpy as np
import paddle

row, colptr = paddle.to_tensor([0, 1]), paddle.to_tensor([0, 2])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.geometric.sample_neighbors(row, colptr, paddle.to_tensor([1 << 40]), 1)
