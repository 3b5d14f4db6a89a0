"""sample_neighbors and its relatives do not check the lengths of colptr and eids, and read outside them.

Severity: invalid-crash
Class: trivial
Line: paddle.geometric.sample_neighbors(Tensor([30],"int64"), Tensor([0],"int64"), Tensor([5],"int64"), 3)
Source: colptr is documented to have an element for each node, and one more.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.geometric.sample_neighbors(paddle.arange(30), paddle.zeros([0], "int64"), paddle.arange(5), 3)
