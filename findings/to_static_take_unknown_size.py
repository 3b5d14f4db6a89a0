"""Under to_static, take uses -1 as the size of an input whose size depends on its values.

Severity: wrong
Line: y = paddle.masked_select(Tensor([3],"float32"), Tensor([3],"bool",values=[True,True,True])); paddle.take(y, Tensor([64],"int64"), mode="wrap")
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.take(x[x > 0], paddle.to_tensor([1, 2]), mode="wrap")


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.to_tensor([1.0, 2.0, 3.0])), [2, 3])
