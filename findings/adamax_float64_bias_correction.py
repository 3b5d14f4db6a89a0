"""In float64, Adamax and Lamb round a beta to float32 for the moments, but not for the correction of their bias.

Severity: precision
Class: trivial
Line: paddle.optimizer.Adamax(parameters=[Tensor([4],"float64")])
Line: paddle.optimizer.Lamb(parameters=[Tensor([4],"float64")])
Source: by the documented rule the first step is as long as the learning rate, however beta1 is rounded.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float64", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Adamax(0.5, parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), [-0.5], rtol=1e-12)
