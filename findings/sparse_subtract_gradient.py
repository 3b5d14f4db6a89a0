"""The backward pass of sparse.subtract writes past the gradient of a y that stores fewer elements than the result.

Severity: crash
Line: paddle.sparse.subtract(Tensor([5, 7],"float64"), Tensor([5, 7],"float64"))
Source: each element of y gets minus the gradient at its own place. It gets the first ones, and the rest overflow.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x = paddle.arange(1.0, 10).reshape([3, 3]).to_sparse_coo(2)
y = paddle.eye(3).to_sparse_coo(2)
x.stop_gradient = y.stop_gradient = False
paddle.sparse.subtract(x, y).backward(x.detach())
np.testing.assert_array_equal(y.grad.values(), [-1, -5, -9])
