"""After None and True in a subscript, an index applies to the wrong axis, and reaches outside the tensor.

Severity: crash
Line: paddle.Tensor.__getitem__(Tensor([3, 2],"float32"), tuple(None,True,list[0,2,],))
Source: Paddle's indexing follows NumPy's, where neither None nor True takes up an axis of the tensor.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x, rows = np.arange(6).reshape(3, 2), np.array([0, 2])
np.testing.assert_array_equal(paddle.to_tensor(x)[None, True, paddle.to_tensor(rows)], x[None, True, rows])
