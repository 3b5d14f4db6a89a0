"""Under to_static, a tensor that add_ has changed is returned unchanged.

Severity: wrong
Reported: 79145
Line: t = paddle.scale(Tensor([1],"float32")); paddle.Tensor.add_(t, Tensor([1],"float32"))
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def add_one(x):
    t = x * 1
    t.add_(paddle.ones([1]))
    return t


np.testing.assert_array_equal(paddle.jit.to_static(add_one, full_graph=True, backend=None)(paddle.ones([1])), [2])
