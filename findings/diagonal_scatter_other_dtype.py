"""diagonal_scatter and fill_diagonal_tensor read the bytes of y as if they had the dtype of x.

Severity: wrong
Line: paddle.diagonal_scatter(Tensor([3, 3],"float32"), Tensor([3],"float64"))
Source: the documentation embeds the values of y and asks for no dtype. select_scatter casts them; to raise would do
too.
"""

import numpy as np
import paddle

try:
    out = paddle.diagonal_scatter(paddle.zeros([2, 2]), paddle.ones([2], "float64"))
except (ValueError, TypeError):
    raise SystemExit from None
np.testing.assert_array_equal(out, np.eye(2))
