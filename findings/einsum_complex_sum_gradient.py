"""einsum of one complex operand conjugates its gradient.

Severity: wrong
Line: paddle.einsum("i...->...", Tensor([2, 3, 15],"complex64"), )
Source: the equation is a sum over the first axis, and sum hands the gradient on as it is.
"""

import numpy as np
import paddle

x = paddle.ones([2, 3], "complex64")
x.stop_gradient = False
paddle.einsum("i...->...", x).imag().sum().backward()
np.testing.assert_array_equal(x.grad, np.full([2, 3], 1j))
