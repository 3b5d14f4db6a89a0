"""A 0-D tensor floor-divided by a number gets the shape [1].

Severity: wrong
Line: paddle.Tensor.__floordiv__(Tensor([],"int64"), 3)
Source: every other operator with a number keeps the tensor's shape, as NumPy does.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(list((paddle.to_tensor(7) // 3).shape), [])
