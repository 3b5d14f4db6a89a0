"""With reduce="multiply", put_along_axis gives a factor of 0 the gradient NaN.

Severity: wrong
Line: paddle.put_along_axis(Tensor([4, 16],"float64"), Tensor([1, 16],"int64"), Tensor([1, 16],"float64",values="some_zeros"), 0, "multiply")
Source: the gradient of a factor of a product is the other factor.
"""

import numpy as np
import paddle

values = paddle.to_tensor([0.0, 5.0], stop_gradient=False)
x = paddle.to_tensor([2.0, 3.0], stop_gradient=False)
paddle.put_along_axis(x, paddle.to_tensor([0, 1]), values, 0, "multiply").sum().backward()
np.testing.assert_allclose(values.grad, [2, 3])
