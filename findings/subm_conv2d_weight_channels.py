"""subm_conv2d takes a weight with too many input channels, and its backward pass then corrupts the heap.

Severity: invalid-crash
Line: paddle.sparse.nn.functional.subm_conv2d(Tensor([1, 3, 4, 1],"float32"), Tensor([3, 3, 64, 1],"float32"))
Source: the weight is documented to have the channels of x, and the dense convolution checks that.
"""

import numpy as np
import paddle

x = paddle.ones([1, 3, 4, 1]).to_sparse_coo(3)
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.nn.functional.subm_conv2d(x, paddle.ones([3, 3, 64, 1]))
