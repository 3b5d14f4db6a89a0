"""Momentum ignores rescale_grad.

Severity: wrong
Line: paddle._C_ops.momentum_(Tensor([3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), Tensor([],"float32"), None, 0.9, False, "", 0.0, False, 0.5)
Source: the gradient is documented to be multiplied by rescale_grad before the update.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Momentum(1.0, parameters=[weight], rescale_grad=0.5).step()
np.testing.assert_array_equal(weight.numpy(), [-0.5])
