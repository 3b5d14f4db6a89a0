"""With transpose=True and two batch axes, ormqr transposes the wrong axes of Q.

Severity: wrong
Line: paddle.linalg.ormqr(Tensor([2, 2, 2, 2],"float32"), Tensor([2, 2, 2],"float32"), Tensor([2, 2, 2, 2],"float32"), transpose=True)
Source: the arguments may have any batch axes. With a tau of 0, Q is the identity.
"""

import numpy as np
import paddle

y = paddle.arange(16.0).reshape([2, 2, 2, 2])
np.testing.assert_array_equal(paddle.linalg.ormqr(paddle.ones_like(y), paddle.zeros([2, 2, 2]), y, transpose=True), y)
