"""reindex_graph does not check that the counts add up to the neighbors, and writes past its output.

Severity: invalid-crash
Line: paddle.geometric.reindex_graph(Tensor([1],"int64"), Tensor([1],"int64"), Tensor([1],"int32",values=[-3]))
Source: count is documented as the number of neighbors of each node.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

count = paddle.to_tensor([1 << 26], "int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.geometric.reindex_graph(paddle.to_tensor([0]), paddle.to_tensor([1]), count)
