"""Rprop raises if its first parameter is a scalar.

Severity: refused
Class: trivial
Line: paddle.optimizer.Rprop(parameters=[Tensor([],"float32")])
Raises: out of bounds
Source: the rule is documented for each weight by itself. Paddle indexes the parameter only to read its dtype.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Rprop(0.5, parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), -0.5)
