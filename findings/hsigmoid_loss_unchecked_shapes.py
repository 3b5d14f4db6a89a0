"""hsigmoid_loss checks the shape of neither its weight nor its paths, and reads past them.

Severity: invalid-crash
Line: paddle.nn.functional.hsigmoid_loss(Tensor([6, 5],"float32"), Tensor([6, 1],"int64"), 7, Tensor([6, 5],"float32"), None, Tensor([0, 3],"int64"), Tensor([6, 3],"int64"))
Source: path_table is documented to have the shape [N, L].
"""

import numpy as np
import paddle
import paddle.nn.functional as F

label, code = paddle.zeros([6, 1], "int64"), paddle.zeros([6, 3], "int64")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.hsigmoid_loss(paddle.ones([6, 5]), label, 7, paddle.ones([6, 5]), None, paddle.zeros([0, 3], "int64"), code)
