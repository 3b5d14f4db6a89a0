"""paddle.grad segfaults for a sparse input if grad_outputs has a dimension.

Severity: crash
Line: none: the first order uses autograd.backward, and the second leaves sparse tensors out.
Source: the same call works without grad_outputs, and so does autograd.backward with it.
"""

import numpy as np
import paddle

x = paddle.ones([2]).to_sparse_coo(1)
x.stop_gradient = False
np.testing.assert_array_equal(paddle.grad(x.to_dense(), x, paddle.ones([2]))[0].to_dense(), [1, 1])
