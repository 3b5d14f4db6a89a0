"""reshape of an empty tensor takes a 0 for a size, where it is documented to copy that of x.

Severity: wrong
Class: convention
Line: paddle.reshape(Tensor([3, 0, 4],"float32"), list[0,0,2,2,])
Line: paddle.nn.MultiHeadAttention(4, 2)(Tensor([0, 3, 4],"float32"))
Source: a 0 copies the corresponding dimension, and here that gives a valid shape. MultiHeadAttention splits its heads
    so, and gives an empty batch a length of 0 too.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.ones([3, 0, 4]).reshape([0, 0, 2, 2]).shape, [3, 0, 2, 2])
