"""sparse.transpose reads outside the indices for a negative axis.

Severity: wrong
Line: paddle.sparse.transpose(Tensor([3, 4, 5],"float32"), list[-1,0,1,])
Source: the call is accepted and its shape counts the axis from the end, as paddle.transpose does.
"""

import numpy as np
import paddle

x = paddle.ones([2, 3]).to_sparse_coo(2)
np.testing.assert_array_equal(
    paddle.sparse.transpose(x, [-1, 0]).indices(), paddle.sparse.transpose(x, [1, 0]).indices()
)
