"""The second gradient of a constant pad holds the padding value where it should be 0.

Severity: wrong
Line: paddle.nn.functional.pad(Tensor([3],"float32"), list[1,1,], value=-2.5)
Options: --order 2
Source: the first gradient is the middle of the gradient that is fed, and does not depend on its ends.
"""

import numpy as np
import paddle

x, fed = (paddle.to_tensor(np.ones(size), stop_gradient=False) for size in (1, 3))
paddle.grad(paddle.nn.functional.pad(x, [1, 1], value=5.0), x, fed, create_graph=True)[0].sum().backward()
np.testing.assert_array_equal(fed.grad, [0, 1, 0])
