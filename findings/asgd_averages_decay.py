"""ASGD averages the weight decay over the last batches, together with the gradients.

Severity: wrong
Class: convention
Line: paddle.optimizer.ASGD(0.1, batch_num=3, parameters=[Tensor([4],"float32")], weight_decay=0.5)
Source: the documented rule adds the decay of the present weights to the average. Paddle treats it as a part of the
    loss.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(1))
optimizer = paddle.optimizer.ASGD(0.5, batch_num=2, parameters=[weight], weight_decay=1.0)
for _ in range(2):
    (weight * 0).sum().backward()
    optimizer.step()
np.testing.assert_allclose(weight.numpy(), [0.25])
