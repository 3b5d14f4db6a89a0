"""With an axis, the norm of a 0-D tensor is 0 or infinite, whatever its value.

Severity: wrong
Class: trivial
Line: paddle.linalg.vector_norm(Tensor([],"float64",stop_gradient=True), 2.0, 0, )
Source: the call is accepted, as by sum and max, and the norm of one number is its absolute value.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.linalg.vector_norm(paddle.to_tensor(-3.0), 2.0, axis=0), 3)
