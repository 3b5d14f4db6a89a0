"""meshgrid, and with it cartesian_prod and combinations, refuses more than six tensors.

Severity: refused
Class: trivial
Line: paddle.combinations(Tensor([1],"float32"), 7, True)
Raises: between 1 and 6
Source: the documentation sets no limit, and cartesian_prod says that it takes any number.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.cartesian_prod([paddle.ones([1])] * 7), np.ones([1, 7]))
