"""resize_ and set_ refuse to change the shape of a tensor that is not contiguous.

Severity: refused
Class: trivial
Line: paddle.Tensor.resize_(Tensor([2],"float32",strides=[2],stop_gradient=True), list[1,])
Raises: must be equal with out shape
Source: resize_ is documented to take an arbitrary tensor.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.arange(4.0)[::2].resize_([1]), [0])
