"""With max_norm, embedding refuses empty ids.

Severity: refused
Class: trivial
Line: paddle.nn.functional.embedding(Tensor([3, 0],"int64"), Tensor([4, 2],"float32"), max_norm=1.0)
Raises: The 'shape' of Input(Index)
Source: it takes them without max_norm.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(
    list(F.embedding(paddle.zeros([3, 0], "int64"), paddle.ones([4, 2]), max_norm=1.0).shape), [3, 0, 2]
)
