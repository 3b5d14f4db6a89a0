"""ormqr refuses fewer reflectors than rows.

Severity: refused
Line: paddle.linalg.ormqr(Tensor([4, 3],"float32"), Tensor([3],"float32"), Tensor([4, 2],"float32"))
Raises: The column dimension of x and the row dimension of y
Source: with left=True, x is documented as m by k and y as m by n. With a tau of 0, Q is the identity.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.linalg.ormqr(paddle.ones([4, 3]), paddle.zeros([3]), paddle.ones([4, 2])), np.ones([4, 2])
)
