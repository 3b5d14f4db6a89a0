"""Under to_static, split and tensor_split refuse more sections than the axis has elements.

Severity: refused
Class: trivial
Line: paddle.hsplit(Tensor([2, 2],"float32"), 3)
Options: --subject paddle-static
Raises: must not be more than
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.tensor_split(x, 3)


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal([len(part) for part in static(paddle.ones([2]))], [1, 1, 0])
