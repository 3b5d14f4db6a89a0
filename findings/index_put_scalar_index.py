"""index_put refuses an index without dimensions.

Severity: refused
Class: trivial
Line: paddle.index_put(Tensor([3, 4],"float32"), tuple(Tensor([],"int64"),), Tensor([],"float32"))
Raises: rank greater than zero
Source: it is documented to equal `x[indices] = value`, which takes one.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.index_put(paddle.zeros([2]), (paddle.to_tensor(1),), paddle.ones([])), [0, 1])
