"""With training=False and use_global_stats=False, the gradient of batch_norm takes the batch's statistics as constants.

Severity: wrong
Line: paddle.nn.functional.batch_norm(Tensor([4, 3, 5],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), use_global_stats=False)
Source: the forward pass uses the batch's statistics, as documented, so its outputs always add up to 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[1.0], [3.0]], stop_gradient=False)
F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), use_global_stats=False).sum().backward()
np.testing.assert_allclose(x.grad, 0, atol=1e-4)
