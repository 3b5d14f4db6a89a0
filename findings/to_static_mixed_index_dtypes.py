"""Under to_static, a subscript refuses an int32 index beside an int64 one.

Severity: refused
Line: paddle.Tensor.__getitem__(Tensor([8, 3],"float32"), tuple(Tensor([2],"int32"),list[-1,-3,],))
Options: --subject paddle-static
Raises: must have the same data type
Source: to_static is documented to keep the meaning of the function. multi_label_margin_loss fails so for int32 labels.
"""

import numpy as np
import paddle


def function(x, rows):
    return x[rows, [0, 1]]


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.eye(2), paddle.to_tensor([0, 1], "int32")), [1, 1])
