"""RAdam and NAdam take a weight decay that is a tensor for a regularizer, and call it.

Severity: refused
Class: trivial
Line: paddle.optimizer.RAdam(parameters=[Tensor([4],"float32")], weight_decay=Tensor([],"float32"))
Line: paddle.optimizer.NAdam(parameters=[Tensor([4],"float32")], weight_decay=Tensor([],"float32"))
Raises: is not callable
Source: both document the weight decay as an int, a float or a tensor.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.RAdam(0.5, parameters=[weight], weight_decay=paddle.to_tensor(0.1)).step()
np.testing.assert_allclose(weight.numpy(), [-0.5], rtol=1e-4)
