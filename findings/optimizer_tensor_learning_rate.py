"""The optimizers refuse a learning rate that is a tensor.

Severity: refused
Class: trivial
Line: paddle.optimizer.Momentum(Tensor([],"float32"), parameters=[Tensor([4],"float32")])
Raises: learning rate should be float or LRScheduler
Source: Momentum, Adagrad, Adadelta, ASGD and Lamb document the learning rate as a float or a tensor.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Momentum(paddle.to_tensor(0.5), parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), [-0.5])
