"""maxout gives a group of -inf the value -3.4e38, in float64 too.

Severity: special
Class: trivial
Line: paddle.nn.functional.maxout(Tensor([1, 2, 1, 1],"float64",values=[-math.inf]), 2)
Source: the maximum of a group is one of its elements.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.maxout(paddle.full([1, 2, 1, 1], -np.inf, "float64"), 2), -np.inf)
