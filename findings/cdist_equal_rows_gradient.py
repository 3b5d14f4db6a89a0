"""By a matrix product, which is the default above 25 rows, cdist gives NaN gradients to points that coincide.

Severity: wrong
Line: x = Tensor([2, 2],"float64",values=[0.0,0.0,3.0,4.0]); paddle.cdist(x, x, compute_mode="use_mm_for_euclid_dist")
Source: compute_mode only chooses a method, and the other one gives the gradient, as Torch does with both.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[0.0, 0.0], [3.0, 4.0]], stop_gradient=False)
paddle.cdist(x, x, compute_mode="use_mm_for_euclid_dist").sum().backward()
np.testing.assert_allclose(x.grad, [[-1.2, -1.6], [1.2, 1.6]], rtol=1e-5)
