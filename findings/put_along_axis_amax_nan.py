"""put_along_axis with amax drops a NaN.

Severity: special
Class: trivial
Line: paddle.put_along_axis(Tensor([3, 4],"float32"), Tensor([3, 40],"int64"), Tensor([3, 40],"float32"), 1, "amax")
Options: --inputs special
Source: paddle.maximum and NumPy give NaN where an operand is NaN.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.put_along_axis(paddle.ones([1]), paddle.to_tensor([0]), paddle.to_tensor([np.nan]), 0, "amax"), [np.nan]
)
