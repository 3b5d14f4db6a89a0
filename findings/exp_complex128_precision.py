"""exp and sigmoid compute complex128 in float32.

Severity: precision
Line: paddle.exp(Tensor([3, 5],"complex128"))
Source: complex128 is a documented dtype, and the result has it, but only seven digits are right.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.exp(paddle.to_tensor([1 + 0j], "complex128")), [np.e], rtol=1e-12)
