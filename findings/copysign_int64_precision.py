"""copysign takes int64 through float64.

Severity: special
Class: trivial
Line: paddle.copysign(Tensor([16, 16],"int64"), Tensor([16, 16],"int64"))
Options: --inputs special
Source: int64 is a documented dtype, and the result is documented to have the magnitude of x.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.copysign(paddle.to_tensor([2**53 + 1]), paddle.to_tensor([1])), [2**53 + 1])
