"""logspace refuses num=0, which linspace takes.

Severity: refused
Class: trivial
Line: paddle.logspace(0.0, 1.0, 0)
Raises: larger than 0
Source: the result is documented to have the shape [num].
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.logspace(0, 1, 0).shape, [0])
