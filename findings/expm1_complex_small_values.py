"""For complex numbers, expm1 and log1p add or subtract 1 themselves, and so lose a small argument.

Severity: precision
Class: trivial
Line: paddle.expm1(Tensor([8, 16],"complex64"))
Line: paddle.log1p(Tensor([8, 16],"complex64"))
Source: expm1(x) is about x there. To keep such values is what the two functions are for.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.expm1(paddle.to_tensor([1e-9 + 0j], "complex64")), [1e-9], rtol=1e-3)
