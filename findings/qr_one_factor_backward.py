"""The backward pass of qr segfaults if only Q is used, as svd_lowrank and pca_lowrank do.

Severity: crash
Line: paddle.linalg.svd_lowrank(Tensor([5, 4],"float32"), 2)
Source: a result that is not used has a gradient of zero, and with that given the pass works.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[2.0, 1], [1, 3]], stop_gradient=False)
q, r = paddle.linalg.qr(x)
right = paddle.grad(q.sum() + 0 * r.sum(), x)[0]
paddle.linalg.qr(x)[0].sum().backward()
np.testing.assert_allclose(x.grad, right, atol=1e-6)
