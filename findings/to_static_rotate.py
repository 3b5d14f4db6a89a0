"""Under to_static, vision.transforms.rotate refuses a tensor, because it takes the cosine of a number with paddle.cos.

Severity: refused
Line: paddle.vision.transforms.rotate(Tensor([1, 2, 2],"float32"), 30.0)
Options: --subject paddle-static
Raises: must be Value, but got float
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.vision.transforms.rotate(x, 90.0)


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.ones([1, 2, 2])), np.ones([1, 2, 2]))
