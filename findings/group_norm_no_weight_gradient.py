"""Without a weight, the gradient of group_norm takes the mean as a constant.

Severity: wrong
Line: paddle.nn.functional.group_norm(Tensor([2, 6, 5],"float64"), 3)
Line: paddle.nn.functional.group_norm(Tensor([2, 5, 6],"float64"), 3, data_format="NLC")
Source: by the documented formula, the results of a group always add up to 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[1.0, 2.0], [4.0, 8.0]]], stop_gradient=False)
F.group_norm(x, 1).sum().backward()
np.testing.assert_allclose(x.grad, 0, atol=1e-5)
