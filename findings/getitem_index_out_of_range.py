"""A tensor in a subscript is not checked against its axis: the result is read from outside x, or it segfaults.

Severity: invalid-crash
Line: paddle.Tensor.__getitem__(Tensor([3],"float32"), Tensor([1],"int64",values=[10000000000]))
Source: Paddle's indexing follows NumPy's, which raises IndexError, as Paddle does for a plain number.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

with np.testing.assert_raises(Exception):
    paddle.ones([3])[paddle.to_tensor([10_000_000_000])]
