"""sample_neighbors aborts with its default sample_size.

Severity: crash
Line: paddle.geometric.sample_neighbors(Tensor([30],"int64"), Tensor([8],"int64"), Tensor([5],"int64"))
Source: the default of -1 is documented to return all neighbours. The kernel takes it for a length.
"""

import numpy as np
import paddle

neighbours, counts = paddle.geometric.sample_neighbors(
    paddle.to_tensor([5, 6, 7]), paddle.to_tensor([0, 2, 3]), paddle.to_tensor([0, 1])
)
np.testing.assert_array_equal(np.sort(neighbours.numpy()), [5, 6, 7])
np.testing.assert_array_equal(counts, [2, 1])
