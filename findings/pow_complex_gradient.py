"""With a complex tensor as exponent, pow conjugates the gradient that it is given.

Severity: wrong
Line: paddle.pow(Tensor([9],"complex64"), Tensor([9],"complex64"))
Source: x to the power of 1 is x, so it must have the gradient of x itself.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1 + 1j], stop_gradient=False)
paddle.pow(x, paddle.to_tensor([1 + 0j])).imag().backward()
np.testing.assert_allclose(x.grad, [1j], atol=1e-5)
