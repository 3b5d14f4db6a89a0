"""Rprop refuses a scheduler as its learning rate.

Severity: refused
Class: trivial
Line: paddle.optimizer.Rprop(paddle.optimizer.lr.StepDecay(0.1, 2), parameters=[Tensor([4],"float32")])
Raises: not supported between
Source: its initial learning rate is documented as a float, a tensor or an LRScheduler.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Rprop(paddle.optimizer.lr.StepDecay(0.5, 2), parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), [-0.5])
