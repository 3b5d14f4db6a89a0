"""reshape of an empty tensor takes a 0 for a size, where it is documented to copy that of x.

Severity: wrong
Class: convention
Line: paddle.reshape(Tensor([3, 0, 4],"float32"), list[0,0,2,2,])
Source: a 0 copies the corresponding dimension, and here that gives a valid shape. Attention layers split their heads
so.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.ones([3, 0, 4]).reshape([0, 0, 2, 2]).shape, [3, 0, 2, 2])
