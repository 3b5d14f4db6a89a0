"""index_put segfaults on more indices than the tensor has dimensions.

Severity: invalid-crash
Class: trivial
Line: paddle.index_put(Tensor([],"int64"), tuple(Tensor([5],"int64"),), Tensor([],"int64"))
Source: it is documented to equal `x[indices] = value`, which raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.index_put(paddle.to_tensor(0), (paddle.zeros([5], "int64"),), paddle.to_tensor(1))
