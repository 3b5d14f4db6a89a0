"""cast_ of a reshaped tensor leaves its base with the bits of the other dtype.

Severity: wrong
Reported: 72654
Line: y = paddle.reshape(Tensor([2],"int32"), [2, 1]); paddle.Tensor.cast_(y, "float32")
Source: a cast changes no value, and the base is still int32.
"""

import numpy as np
import paddle

base = paddle.to_tensor([1, 2], "int32")
base.reshape([2, 1]).cast_("float32")
np.testing.assert_array_equal(base, [1, 2])
