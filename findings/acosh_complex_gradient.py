"""The gradient of acosh has the wrong sign where the real part is negative.

Severity: wrong
Line: paddle.acosh(Tensor([32],"complex64"))
Source: complex inputs are documented. The right value is a finite difference of NumPy's arccosh.
"""

import numpy as np
import paddle

z, step = -2 + 1j, 1e-6
x = paddle.to_tensor([z], stop_gradient=False)
paddle.acosh(x).real().backward()
by_real, by_imaginary = ((np.arccosh(z + d) - np.arccosh(z)).real / step for d in (step, step * 1j))
np.testing.assert_allclose(x.grad, [by_real + 1j * by_imaginary], rtol=1e-4)
