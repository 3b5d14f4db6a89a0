"""The norm of a 0-D tensor along an axis is unwritten memory, and normalize divides by it.

Severity: wrong
Class: trivial
Line: paddle.linalg.vector_norm(Tensor([],"float32"), axis=0)
Source: the norm of one number is its magnitude, as Paddle has it without an axis.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

for value in (3.0, -5.0, 7.0):
    x = paddle.to_tensor(value)
    np.testing.assert_allclose(paddle.linalg.vector_norm(x, axis=0), abs(value))
    np.testing.assert_allclose(F.normalize(x, axis=0), np.sign(value))
