"""The gradient of an assigned value that is broadcast is added up in float16, so it stops growing at 2,048.

Severity: precision
Class: trivial
Line: paddle.Tensor.__setitem__(Tensor([2, 40000],"float16"), slice(0,1,None), Tensor([1],"float16"))
Source: the value fills 4,096 places, which float16 holds exactly.
"""

import numpy as np
import paddle

x, value = paddle.zeros([2, 4096], "float16"), paddle.ones([1], "float16")
value.stop_gradient = False
x[0:1] = value
x.backward(paddle.ones_like(x))
np.testing.assert_array_equal(value.grad, [4096])
