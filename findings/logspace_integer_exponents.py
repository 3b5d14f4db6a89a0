"""logspace with an integer dtype cuts the exponents and the base to integers first.

Severity: wrong
Class: convention
Line: paddle.logspace(0.5, 2.5, 3, 10.0, "int32")
Source: the values are documented to run from base ** start to base ** stop, as in NumPy. Torch cuts them too.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.logspace(0.5, 2.5, 3, dtype="int32"), [3, 31, 316])
