"""shard_index refuses an input of one dimension.

Severity: refused
Class: trivial
Line: paddle.shard_index(Tensor([1],"int64"), 4, 2, 0)
Raises: at least 2
Source: the documentation asks only that the last dimension be 1.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.shard_index(paddle.to_tensor([1]), 4, 2, 0), [1])
