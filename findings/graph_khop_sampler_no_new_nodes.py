"""graph_khop_sampler aborts if a hop reaches only nodes that it started from.

Severity: crash
Line: paddle.incubate.graph_khop_sampler(Tensor([3],"int64"), Tensor([4],"int64"), Tensor([3],"int64"), [3, 2])
Source: any nodes may be the input. Here they are all three of a ring, so the sample has those three.
"""

import numpy as np
import paddle

row, colptr = paddle.to_tensor([1, 2, 0]), paddle.to_tensor([0, 1, 2, 3])
nodes = paddle.incubate.graph_khop_sampler(row, colptr, paddle.to_tensor([0, 1, 2]), [1, 1])[2]
np.testing.assert_array_equal(np.sort(nodes.numpy()), [0, 1, 2])
