"""Under to_static, Tensor.cpu turns the gradient into 0.

Severity: wrong
Class: convention
Line: paddle.Tensor.cpu(Tensor([2],"float32"))
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. Only the docstring of the graph's own method says
    that it has no backward pass.
"""

import numpy as np
import paddle


def function(x):
    return x.cpu()


static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, [1, 1])
