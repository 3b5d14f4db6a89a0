"""not_equal_, logical_and_ and their relatives raise if y is x itself.

Severity: refused
Class: trivial
Line: x = Tensor([3],"float32"); paddle.not_equal_(x, x, )
Raises: does not match the type of data
Source: they are documented as in-place versions, and not_equal(x, x) is a usual test for NaN.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, np.nan])
np.testing.assert_array_equal(paddle.not_equal_(x, x), [False, True])
