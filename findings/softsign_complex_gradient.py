"""The gradient of a complex softsign is wrong through the imaginary part of the result.

Severity: wrong
Line: paddle.nn.functional.softsign(Tensor([4, 9],"complex64"))
Source: complex inputs are documented. The right value is a finite difference of the documented x / (1 + |x|).
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def part(z):
    return (z / (1 + abs(z))).imag


z, step = 3 + 4j, 1e-6
x = paddle.to_tensor([z], stop_gradient=False)
F.softsign(x).imag().backward()
by_real, by_imaginary = ((part(z + d) - part(z)) / step for d in (step, step * 1j))
np.testing.assert_allclose(x.grad, [by_real + 1j * by_imaginary], rtol=1e-4)
