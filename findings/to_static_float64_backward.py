"""Under to_static, the backward passes of multi_dot and multiplex raise for a float64 tensor that is used twice.

Severity: refused
Line: x = Tensor([2, 2],"float64"); paddle.linalg.multi_dot(list[x,x,])
Line: x = Tensor([2, 2],"float64"); paddle.multiplex(list[x,x,], Tensor([2, 1],"int32"))
Options: --subject paddle-static
Raises: The type of data we are trying to retrieve
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.linalg.multi_dot([x, x])


static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([[3.0]], "float64", stop_gradient=False)
static(x * 1).sum().backward()
np.testing.assert_array_equal(x.grad, [[6]])
