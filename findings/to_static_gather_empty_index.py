"""Under to_static, gather with an empty index empties the first axis, whatever axis is.

Severity: wrong
Class: trivial
Line: paddle.trapezoid(Tensor([5, 1],"float32"), axis=1)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. trapezoid gathers so along an axis of one point.
"""

import numpy as np
import paddle


def function(x):
    return paddle.gather(x, paddle.arange(0), axis=1)


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.ones([5, 1])).shape, [5, 0])
