"""The gradient of prod is NaN at a factor of zero.

Severity: wrong
Line: paddle.prod(Tensor([8, 4],"float32"), 1)
Source: the derivative by one factor is the product of the others. The kernel divides by the factor.
"""

import numpy as np
import paddle

x = paddle.to_tensor([2.0, 0, 3], stop_gradient=False)
paddle.prod(x).backward()
np.testing.assert_array_equal(x.grad, [0, 6, 0])
