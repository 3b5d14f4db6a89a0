"""Under to_static, histogram_bin_edges refuses every input.

Severity: refused
Line: paddle.histogram_bin_edges(Tensor([3],"float32"))
Options: --subject paddle-static
Raises: in histogram_bin_edges must be
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.histogram_bin_edges(x, 2)


np.testing.assert_array_equal(
    paddle.jit.to_static(function, full_graph=True, backend=None)(paddle.to_tensor([0.0, 2.0])), [0, 1, 2]
)
