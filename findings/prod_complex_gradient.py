"""The gradient of a complex prod is not conjugated.

Severity: wrong
Line: paddle.prod(Tensor([3],"complex64"))
Source: multiply gives the same product the conjugate of the other factor.
"""

import numpy as np
import paddle

x = paddle.to_tensor([2, 1j], stop_gradient=False)
paddle.prod(x).real().backward()
np.testing.assert_allclose(x.grad, [-1j, 2], atol=1e-6)
