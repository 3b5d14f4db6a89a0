"""Under to_static, the result of unique cannot be cast.

Severity: refused
Reported: 78872
Line: y = paddle.unique(Tensor([3],"int64")); paddle.cast(y, "float32")
Options: --subject paddle-static
Raises: ValueError
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def distinct(x):
    return paddle.unique(x).cast("float32")


np.testing.assert_array_equal(
    paddle.jit.to_static(distinct, full_graph=True, backend=None)(paddle.to_tensor([2, 1, 2])), [1, 2]
)
