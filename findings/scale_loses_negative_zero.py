"""neg and multiplication by a number never give -0, because scale adds a bias of 0.

Severity: special
Class: trivial
Line: paddle.neg(Tensor([8, 16],"float32"))
Options: --inputs special
Source: IEEE 754 defines the negation of 0 as -0. So 1 / -x has the wrong sign at 0.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(1 / paddle.neg(paddle.zeros([1])), [-np.inf])
