"""l1_loss refuses integers with its default reduction.

Severity: refused
Class: trivial
Line: paddle.nn.functional.l1_loss(Tensor([4, 5],"int32"), Tensor([4, 5],"int32"))
Raises: mean_all
Source: input and label are documented as float32, float64, int32 or int64.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.l1_loss(paddle.to_tensor([1, 3]), paddle.to_tensor([0, 0])), 2)
