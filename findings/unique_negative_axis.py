"""unique writes outside its buffers for a negative axis other than -1.

Severity: crash
Line: paddle.unique(Tensor([7, 3],"float64"), axis=-2, )
Line: paddle.compat.unique(Tensor([7, 3],"float64"), dim=-2, )
Source: its check of the axis allows [-rank, rank), and -1 works. NumPy and Torch count from the end.
"""

import numpy as np
import paddle

x = np.array([[1.0, 2, 1], [1, 2, 1], [0, 5, 0], [3, 3, 3]])
for _ in range(20):
    np.testing.assert_array_equal(paddle.unique(paddle.to_tensor(x), axis=-2), np.unique(x, axis=-2))
