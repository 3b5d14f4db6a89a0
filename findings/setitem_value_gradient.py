"""With a list in the subscript, the gradient of an assigned value is garbage unless it is float32.

Severity: wrong
Line: paddle.Tensor.__setitem__(Tensor([3, 4],"float64"), tuple(slice(None,None,None),list[0,3,],), Tensor([3, 2],"float64"))
Source: the value gets the gradient of the places that it fills, as it does in float32.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
x, value = paddle.zeros([3, 3], "float64"), paddle.ones([3, 2], "float64")
value.stop_gradient = False
x[:, [0, 2]] = value
x.backward(paddle.arange(9, dtype="float64").reshape([3, 3]))
np.testing.assert_array_equal(value.grad, [[0, 2], [3, 5], [6, 8]])
