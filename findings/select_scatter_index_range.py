"""select_scatter drops the values without a word if the index is out of range.

Severity: not-refused
Class: trivial
Line: paddle.select_scatter(Tensor([2, 2],"float32"), Tensor([2],"float32"), 1, 200)
Source: it is documented to embed the values at the index, and `x[:, 200] = values` raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    paddle.select_scatter(paddle.zeros([2, 2]), paddle.ones([2]), 1, 200)
