"""Under to_static, an element that a number overwrites keeps its gradient.

Severity: wrong
Line: paddle.Tensor.__setitem__(Tensor([1, 2, 2, 3],"float32"), tuple(slice(None,None,None),slice(None,None,None),-1,-1,), 0.0)
Options: --subject paddle-static
Source: the result does not depend on that element, and eager mode gives it 0.
"""

import numpy as np
import paddle


def overwrite(x):
    x[:, :, -1, -1] = 0.0
    return x


x = paddle.ones([1, 1, 2, 3])
x.stop_gradient = False
paddle.jit.to_static(overwrite, full_graph=True, backend=None)(x * 1).sum().backward()
np.testing.assert_array_equal(x.grad.flatten(), [1, 1, 1, 1, 1, 0])
