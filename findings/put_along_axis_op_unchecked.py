"""The operator put_along_axis checks neither its axis nor the rank of its indices, and segfaults.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.put_along_axis(Tensor([2, 2],"float32"), Tensor([2, 2],"int64"), Tensor([2, 2],"float32"), -100000000, "assign", True)
Source: paddle.put_along_axis refuses such calls before they reach the operator.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x, indices = paddle.ones([2, 2]), paddle.zeros([2, 2], "int64")
with np.testing.assert_raises(Exception):
    paddle._C_ops.put_along_axis(x, indices, x, -100_000_000, "assign", True)
