"""pow_ refuses a tensor as the exponent.

Severity: refused
Line: paddle.pow_(Tensor([3],"float32"), Tensor([3],"float32"), )
Source: it is documented as the in-place version of pow, which takes one.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.pow_(paddle.to_tensor([2.0]), paddle.to_tensor([3.0])), [8])
