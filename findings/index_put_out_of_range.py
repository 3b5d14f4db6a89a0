"""index_put_ writes outside the tensor for a negative index that is out of range.

Severity: invalid-crash
Reported: 78302
Line: paddle.index_put_(Tensor([1],"float32"), tuple(Tensor([1],"int64",values=[-2]),), Tensor([1],"float32"))
Source: NumPy raises IndexError.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.index_put_(paddle.zeros([1]), (paddle.to_tensor([-2]),), paddle.to_tensor([1.0]))
