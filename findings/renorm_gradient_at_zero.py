"""For p below 1, the gradient of renorm is NaN at a zero, even in a slice that it leaves as it is.

Severity: wrong
Class: trivial
Line: paddle.renorm(Tensor([1, 2],"float64",values=[0.0,1.0]), 0.5, 0, 100.0)
Source: a slice whose norm is under max_norm is documented to stay unchanged, so its gradient is 1.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[0.0, 1]], stop_gradient=False)
paddle.renorm(x, 0.5, 0, 100.0).sum().backward()
np.testing.assert_array_equal(x.grad, [[1, 1]])
