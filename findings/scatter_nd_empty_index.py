"""scatter_nd and scatter_nd_add refuse an empty index.

Severity: refused
Class: trivial
Line: paddle.scatter_nd(Tensor([0, 1],"int64"), Tensor([0],"float32"), list[8,])
Raises: Broadcast dimension mismatch
Source: the shapes fit as documented, and there is nothing to add.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.scatter_nd(paddle.zeros([0, 1], "int64"), paddle.ones([0]), [8]), np.zeros(8))
