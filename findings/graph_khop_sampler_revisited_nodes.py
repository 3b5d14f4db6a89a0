"""With three hops, graph_khop_sampler samples again from a node of the first, and then lists it twice or raises.

Severity: wrong
Line: paddle.incubate.graph_khop_sampler(Tensor([64],"int64"), Tensor([33],"int64"), Tensor([5],"int64"), [2, 2, 2])
Source: sample_index is documented as the original ids of the nodes, by which the edges are reindexed. The graph has two.
"""

import numpy as np
import paddle

row, colptr = paddle.to_tensor([1, 0]), paddle.to_tensor([0, 1, 2])
nodes = paddle.incubate.graph_khop_sampler(row, colptr, paddle.to_tensor([0]), [1, 1, 1])[2]
np.testing.assert_array_equal(nodes, [0, 1])
