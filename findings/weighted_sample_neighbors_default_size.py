"""weighted_sample_neighbors aborts with its default sample_size.

Severity: crash
Line: paddle.geometric.weighted_sample_neighbors(Tensor([2],"int64"), Tensor([2],"int64"), Tensor([2],"float32"), Tensor([1],"int64"))
Source: the default of -1 is documented to return all neighbours. Its kernel, like that of sample_neighbors, takes it for
a length.
"""

import numpy as np
import paddle

neighbours, counts = paddle.geometric.weighted_sample_neighbors(
    paddle.to_tensor([5, 6]), paddle.to_tensor([0, 2]), paddle.ones([2]), paddle.to_tensor([0])
)
np.testing.assert_array_equal(np.sort(neighbours.numpy()), [5, 6])
np.testing.assert_array_equal(counts, [2])
