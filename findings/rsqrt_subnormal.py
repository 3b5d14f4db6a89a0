"""rsqrt of a subnormal number is infinite, but for the last few elements of a tensor.

Severity: special
Class: trivial
Line: paddle.rsqrt(Tensor([9, 9],"float32"))
Options: --inputs special
Source: the documentation gives 1 / sqrt(x), which is well inside the range of float32.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.rsqrt(paddle.full([16], 1e-39)), 1e-39**-0.5, rtol=1e-4)
