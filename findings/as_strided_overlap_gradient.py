"""as_strided and unfold do not add up the gradients of an element that the view holds twice.

Severity: wrong
Reported: 79718
Line: paddle.as_strided(Tensor([4],"float32"), list[3,2,], list[1,1,])
Line: paddle.unfold(Tensor([6],"float32"), 0, 3, 1)
Source: the gradient of a sum counts how often each element is in it.
"""

import numpy as np
import paddle

x = paddle.ones([4])
x.stop_gradient = False
paddle.as_strided(x, [3, 2], [1, 1]).sum().backward()
np.testing.assert_array_equal(x.grad, [1, 2, 2, 1])
