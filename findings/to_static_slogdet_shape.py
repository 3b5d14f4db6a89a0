"""Under to_static, the result of slogdet counts as having the shape of its input.

Severity: refused
Line: y = paddle.linalg.slogdet(Tensor([3, 2, 2],"float32")); paddle.isposinf(y)
Options: --subject paddle-static
Raises: Broadcast dimension mismatch
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.isposinf(paddle.linalg.slogdet(x))


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.eye(2).tile([3, 1, 1])), np.zeros([2, 3], bool))
