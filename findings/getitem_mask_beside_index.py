"""A mask of two dimensions beside an index selects along only one.

Severity: wrong
Line: paddle.Tensor.__getitem__(Tensor([2, 2, 2],"float32"), tuple(Tensor([2],"int64"),Tensor([2, 2],"bool"),))
Source: Paddle's indexing follows NumPy's, where the mask covers both of its axes.
"""

import numpy as np
import paddle

x, rows, mask = np.arange(8).reshape(2, 2, 2), np.array([0, 1]), np.eye(2, dtype=bool)
np.testing.assert_array_equal(paddle.to_tensor(x)[paddle.to_tensor(rows), paddle.to_tensor(mask)], x[rows, mask])
