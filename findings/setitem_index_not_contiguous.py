"""An assignment through a list into a tensor with gaps writes to the wrong elements, or segfaults.

Severity: crash
Line: paddle.Tensor.__setitem__(Tensor([2, 8, 2],"float64",strides=[32, 4, 2]), tuple(slice(0,2,3),list[3,1,],), 0)
Source: Paddle's indexing follows NumPy's, where a slice is a view that can be assigned to like any array.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x, expected = paddle.zeros([4, 4]), np.zeros((4, 4))
x[:, ::2][[3, 1], :] = 1.0
expected[:, ::2][[3, 1], :] = 1.0
np.testing.assert_array_equal(x, expected)
