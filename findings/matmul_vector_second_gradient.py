"""The second gradient of a vector times a batch of matrices is wrong, or raises.

Severity: wrong
Line: paddle.matmul(Tensor([2],"float64"), Tensor([2, 1, 2, 2],"float64"))
Line: paddle.matmul(Tensor([2],"float64"), Tensor([2, 2, 2],"float64"))
Options: --order 2
Source: each element of x stands in 4 elements of the gradient of y: in 2 columns of 2 matrices.
"""

import numpy as np
import paddle

x, y, fed = (paddle.to_tensor(np.ones(shape), stop_gradient=False) for shape in ([2], [2, 1, 2, 2], [2, 1, 2]))
of_x, of_y = paddle.grad(x @ y, [x, y], fed, create_graph=True)
(of_x.sum() + of_y.sum()).backward()
np.testing.assert_array_equal(x.grad, [4, 4])
