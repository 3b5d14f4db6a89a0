"""cov and corrcoef ignore rowvar=False for a matrix of one row.

Severity: wrong
Class: trivial
Line: paddle.linalg.cov(Tensor([1, 3],"float64"), False, False, )
Source: rows are documented as the variables only with rowvar=True, so this is one observation of three.
"""

import numpy as np
import paddle

out = paddle.linalg.cov(paddle.to_tensor([[1.0, 2, 4]]), rowvar=False, ddof=False)
np.testing.assert_array_equal(out, np.zeros([3, 3]))
