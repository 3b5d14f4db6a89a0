"""lu_solve does not check its pivots, and swaps rows outside its buffer.

Severity: invalid-crash
Line: paddle.linalg.lu_solve(Tensor([2, 1],"float32"), Tensor([2, 2],"float32"), Tensor([2],"int32",values=[1, 1073741824]))
Source: the pivots are documented to stand for a permutation of the rows.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.linalg.lu_solve(paddle.ones([2, 1]), paddle.eye(2), paddle.to_tensor([1, 1 << 30], "int32"))
