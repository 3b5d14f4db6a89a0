"""With a weight, cross_entropy refuses hard labels that are floats.

Severity: refused
Class: trivial
Line: paddle.nn.functional.cross_entropy(Tensor([6, 5],"float32"), Tensor([6],"float32"), Tensor([5],"float32"))
Raises: Index holds the wrong type
Source: hard labels are documented as int32, int64, float32 or float64.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.cross_entropy(paddle.zeros([1, 2]), paddle.to_tensor([1.0]), paddle.ones([2]))
np.testing.assert_allclose(loss, np.log(2), rtol=1e-5)
