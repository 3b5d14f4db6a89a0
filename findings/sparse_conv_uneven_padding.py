"""Sparse convolution reads a padding for each side as one for each axis.

Severity: wrong
Line: paddle.sparse.nn.functional.conv2d(Tensor([1,5,6,2],"float32"),Tensor([3,3,2,2],"float32"),None,1,list[0,1,2,1,])
Source: four numbers are documented as the top, the bottom, the left and the right.
"""

import numpy as np
import paddle

x = paddle.ones([1, 5, 6, 1]).to_sparse_coo(3)
np.testing.assert_array_equal(
    paddle.sparse.nn.functional.conv2d(x, paddle.ones([3, 3, 1, 1]), padding=[0, 1, 2, 1]).shape, [1, 4, 7, 1]
)
