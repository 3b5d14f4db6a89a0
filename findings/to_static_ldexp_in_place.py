"""Under to_static, ldexp_ refuses every input.

Severity: refused
Class: trivial
Line: paddle.ldexp_(Tensor([2],"float32"), Tensor([2],"float32"))
Options: --subject paddle-static
Raises: x must be tensor type
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.ldexp_(x, paddle.ones([1]))


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.ones([1])), [2])
