"""npair_loss refuses float64, since it casts its labels to float32.

Severity: refused
Line: paddle.nn.functional.npair_loss(Tensor([3, 2],"float64"), Tensor([3, 2],"float64"), Tensor([3],"float64"))
Raises: does not match the type of data
Source: anchor and positive are documented as float32 or float64.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.zeros([2, 3], "float64")
np.testing.assert_allclose(F.npair_loss(x, x, paddle.to_tensor([0, 1])), np.log(2), rtol=1e-6)
