"""ASGD refuses a parameter with six dimensions.

Severity: refused
Class: trivial
Line: paddle.optimizer.ASGD(parameters=[Tensor([2, 2, 2, 2, 2, 2],"float32")])
Raises: should be less than 7
Source: no limit is documented, and the other optimizers have none. Its table of past gradients has one more dimension.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([2] * 6, "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.ASGD(0.5, parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), -0.5)
