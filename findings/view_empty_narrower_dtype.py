"""An empty tensor cannot be viewed as a narrower dtype.

Severity: refused
Class: trivial
Line: paddle.view(Tensor([0, 4],"float32"), "uint8")
Raises: must be 1 to view
Source: NumPy takes the call. Paddle refuses the strides that it gave the tensor itself.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(list(paddle.view(paddle.ones([0, 4]), "uint8").shape), [0, 16])
