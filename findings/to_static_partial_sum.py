"""Under to_static, partial_sum refuses every input.

Severity: refused
Class: trivial
Line: paddle.incubate.layers.partial_sum(list[Tensor([2, 2],"float32"),])
Options: --subject paddle-static
Raises: in operator partial_sum should be
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.incubate.layers.partial_sum([x, x])


np.testing.assert_array_equal(
    paddle.jit.to_static(function, full_graph=True, backend=None)(paddle.to_tensor([[1.0]])), [[2]]
)
