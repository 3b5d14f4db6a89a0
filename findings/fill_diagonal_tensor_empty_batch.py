"""fill_diagonal_tensor segfaults on an empty batch.

Severity: crash
Class: trivial
Line: paddle.Tensor.fill_diagonal_tensor(Tensor([0, 4, 3, 2],"int32"), Tensor([0, 2, 3],"int32"), 0, 1, 2)
Source: the shapes fit as documented, so the result is x.
"""

import numpy as np
import paddle

out = paddle.ones([0, 4, 3, 2]).fill_diagonal_tensor(paddle.ones([0, 2, 3]), 0, 1, 2)
np.testing.assert_array_equal(list(out.shape), [0, 4, 3, 2])
