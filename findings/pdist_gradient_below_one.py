"""The gradient of pdist is NaN for p below 1.

Severity: wrong
Line: paddle.pdist(Tensor([4, 5],"float32"), 0.75, )
Source: the distance between different rows is smooth. The distance of each row from itself is computed too, and has no
derivative.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0], [3]], stop_gradient=False)
paddle.pdist(x, 0.5).sum().backward()
np.testing.assert_allclose(x.grad, [[-1], [1]], rtol=1e-5)
