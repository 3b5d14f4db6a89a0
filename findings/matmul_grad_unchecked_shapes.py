"""_C_ops.matmul_grad does not check the shapes of its operands, and goes outside its buffers.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.matmul_grad(Tensor([4, 4, 4, 2],"float64"), Tensor([3, 3],"float64"), Tensor([4, 4, 4, 3],"float64"), False, False)
Source: the operands must fit as those of matmul, which checks them. A backward pass cannot make such a call.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x, y = paddle.ones([1, 2048, 1]), paddle.ones([2048, 1])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle._C_ops.matmul_grad(x, y, x, False, False)
