"""bmm never writes its result if the inner axis is empty.

Severity: wrong
Class: trivial
Line: paddle.bmm(Tensor([2, 8, 0],"float32"), Tensor([2, 0, 8],"float32"))
Source: a sum of no terms is 0, as matmul gives it.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
np.testing.assert_array_equal(paddle.bmm(paddle.ones([2, 20, 0]), paddle.ones([2, 0, 20])), np.zeros([2, 20, 20]))
