"""Under to_static, narrow raises, because it asks its input for strides.

Severity: refused
Line: paddle.narrow(Tensor([3],"float32"), 0, 1, 1)
Options: --subject paddle-static
Raises: no attribute 'strides'
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.narrow(x, 0, 1, 1)


np.testing.assert_array_equal(
    paddle.jit.to_static(function, full_graph=True, backend=None)(paddle.to_tensor([1.0, 2.0])), [2]
)
