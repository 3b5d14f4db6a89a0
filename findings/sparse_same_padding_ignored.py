"""Sparse convolution and pooling take SAME padding for none.

Severity: wrong
Line: paddle.sparse.nn.functional.conv2d(Tensor([1,5,6,2],"float32"),Tensor([3,3,2,2],"float32"),None,1,"SAME")
Source: SAME is documented for them, and with a stride of 1 it keeps the size, as in the dense convolution.
"""

import numpy as np
import paddle

x = paddle.ones([1, 5, 6, 1]).to_sparse_coo(3)
np.testing.assert_array_equal(
    paddle.sparse.nn.functional.conv2d(x, paddle.ones([3, 3, 1, 1]), padding="SAME").shape, [1, 5, 6, 1]
)
