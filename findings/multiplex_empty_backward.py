"""The backward pass of multiplex divides by zero for inputs with no rows.

Severity: crash
Class: trivial
Line: paddle.multiplex(list[Tensor([0, 4],"float32"),Tensor([0, 4],"float32"),], Tensor([0, 1],"int32"))
Source: the forward pass takes the call, and the gradient of an empty tensor is empty.
"""

import numpy as np
import paddle

x = paddle.ones([0, 4])
x.stop_gradient = False
paddle.multiplex([x, x], paddle.zeros([0, 1], "int32")).sum().backward()
np.testing.assert_array_equal(list(x.grad.shape), [0, 4])
