"""baddbmm refuses empty tensors, and calls them uninitialized.

Severity: refused
Class: trivial
Line: paddle.baddbmm(Tensor([0, 2, 2],"float32"), Tensor([0, 2, 2],"float32"), Tensor([0, 2, 2],"float32"))
Raises: has not been initialized
Source: bmm and addmm take empty tensors, and an empty batch has an empty result.
"""

import numpy as np
import paddle

x = paddle.ones([0, 2, 2])
np.testing.assert_array_equal(list(paddle.baddbmm(x, x, x).shape), [0, 2, 2])
