"""The operator put_along_axis does not check a negative axis, reads a size from outside the shape, and may crash.

Severity: not-refused
Class: trivial
Line: paddle._C_ops.put_along_axis(Tensor([1],"float64"), Tensor([1],"int32"), Tensor([1],"float64"), -2, "mul", True)
Source: a vector has no axis -2, and paddle.put_along_axis refuses it.
"""

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    paddle._C_ops.put_along_axis(paddle.ones([1]), paddle.zeros([1], "int32"), paddle.ones([1]), -2, "mul", True)
