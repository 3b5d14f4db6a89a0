"""crop gives an empty input a gradient of the output's shape.

Severity: wrong
Class: trivial
Line: paddle.crop(Tensor([0, 3],"float64"), list[0,2,])
Source: a gradient has the shape of its tensor.
"""

import numpy as np
import paddle

x = paddle.ones([0, 3])
x.stop_gradient = False
paddle.crop(x, [0, 2]).sum().backward()
np.testing.assert_array_equal(list(x.grad.shape), [0, 3])
