"""scale_ ignores act.

Severity: wrong
Line: paddle.Tensor.scale_(Tensor([4, 5],"float32"), scale=2.0, act="tanh")
Source: it is documented as the in-place form of scale, which applies the activation.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.to_tensor([1.0, -2]).scale_(2.0, act="relu"), [2, 0])
