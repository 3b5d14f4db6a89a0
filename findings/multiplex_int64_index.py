"""multiplex refuses an index of int64.

Severity: refused
Line: paddle.multiplex(list[Tensor([4, 4],"float32"),Tensor([4, 4],"float32"),], Tensor([4, 1],"int64"))
Raises: does not match the type of data
Source: the index is documented as int32 or int64.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.multiplex([paddle.zeros([2, 1]), paddle.ones([2, 1])], paddle.to_tensor([[1], [0]])), [[1], [0]]
)
