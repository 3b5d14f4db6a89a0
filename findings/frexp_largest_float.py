"""frexp gives the largest float a mantissa of 0.

Severity: special
Class: trivial
Line: paddle.frexp(Tensor([9, 9],"float32"))
Options: --inputs special
Source: x is documented to be the mantissa times 2 to the exponent. The code divides by a power of two that overflows.
"""

import numpy as np
import paddle

x = np.array([np.finfo("float32").max])
np.testing.assert_allclose(paddle.frexp(paddle.to_tensor(x))[0], np.frexp(x)[0], rtol=1e-6)
