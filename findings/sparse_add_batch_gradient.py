"""The gradient of sparse.add is wrong for all but the first of a batch of CSR matrices.

Severity: wrong
Line: paddle.sparse.add(Tensor([2, 5, 7],"float64"), Tensor([2, 5, 7],"float64"))
Source: a sum hands its gradient on unchanged.
"""

import ctypes

import numpy as np
import paddle

x = paddle.ones([2, 1, 2]).to_sparse_csr()
y = paddle.to_tensor([[[0.0, 1]], [[0, 1]]]).to_sparse_csr()
x.stop_gradient = y.stop_gradient = False
ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
paddle.sparse.add(x, y).backward(x.detach())
np.testing.assert_array_equal(x.grad.values(), [1, 1, 1, 1])
