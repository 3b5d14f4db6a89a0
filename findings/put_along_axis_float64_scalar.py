"""put_along_axis refuses a number as the value for a float64 tensor.

Severity: refused
Line: paddle.put_along_axis(Tensor([1, 2],"float64"), Tensor([1, 1],"int64"), 0.5, 1)
Raises: The type of data we are trying to retrieve
Source: values is documented as a scalar or a tensor. The scalar is made float32, which the kernel refuses.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.put_along_axis(paddle.zeros([1, 2], "float64"), paddle.to_tensor([[0]]), 0.5, 1), [[0.5, 0]]
)
