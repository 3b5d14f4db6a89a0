"""fmax and fmin take int64 through float64.

Severity: special
Class: trivial
Line: paddle.fmax(Tensor([16, 16],"int64"), Tensor([16, 16],"int64"))
Line: paddle.fmin(Tensor([16, 16],"int64"), Tensor([16, 16],"int64"))
Options: --inputs special
Source: int64 is a documented dtype, and the larger of two numbers is one of them.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.fmax(paddle.to_tensor([2**53 + 1]), paddle.to_tensor([1])), [2**53 + 1])
