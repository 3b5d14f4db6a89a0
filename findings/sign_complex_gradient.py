"""sign gives a complex input a gradient of zero.

Severity: wrong
Class: trivial
Line: paddle.sign(Tensor([9],"complex64"))
Source: the result is documented as a complex number of unit magnitude, which turns with x.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1 + 1j], stop_gradient=False)
paddle.sign(x).real().backward()
np.testing.assert_allclose(x.grad, [(1 - 1j) / 8**0.5], rtol=1e-5)
