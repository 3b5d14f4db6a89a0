"""Along the third axis or a later one, unique sorts the slices by their elements in a transposed order.

Severity: wrong
Class: convention
Line: paddle.compat.unique(Tensor([2, 2, 12],"float32",values="halves"), dim=2, )
Source: compat.unique stands in for Torch's, which compares slices in row-major order, as NumPy does. The documentation
    says only "ascending".
"""

import numpy as np
import paddle

x = np.stack([[[0.0, 0], [1, 0]], [[0, 1], [0, 0]]], axis=2)
np.testing.assert_array_equal(paddle.compat.unique(paddle.to_tensor(x), dim=2), np.unique(x, axis=2))
