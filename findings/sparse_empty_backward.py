"""The backward pass of sparse.tanh and other sparse operators raises on an empty input.

Severity: refused
Class: trivial
Line: paddle.sparse.tanh(Tensor([8, 0, 32],"float32"))
Raises: The kernel of (tanh_grad)
Source: the forward pass takes the call, and the gradient of an empty tensor is empty.
"""

import numpy as np
import paddle

x = paddle.ones([0, 8]).to_sparse_coo(2)
x.stop_gradient = False
paddle.sparse.tanh(x).to_dense().sum().backward()
np.testing.assert_array_equal(list(x.grad.shape), [0, 8])
