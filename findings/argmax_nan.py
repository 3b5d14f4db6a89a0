"""argmax and argmin pass over a NaN.

Severity: special
Class: convention
Line: paddle.argmax(Tensor([8, 8],"float32"), 1)
Options: --inputs special
Source: paddle.max gives the NaN, and NumPy's argmax points at it. The documentation is silent, and skipping it is
    defensible.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.argmax(paddle.to_tensor([1.0, np.nan, 2])), 1)
