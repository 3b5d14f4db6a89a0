"""Under to_static, gcd_ returns None.

Severity: wrong
Class: trivial
Line: paddle.gcd_(Tensor([2],"int32"), Tensor([2],"int32"))
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x, y):
    return paddle.gcd_(x, y)


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.to_tensor([12]), paddle.to_tensor([8])), [4])
