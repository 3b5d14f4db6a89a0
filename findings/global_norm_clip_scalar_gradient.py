"""ClipGradByGlobalNorm gives the gradient of a scalar parameter the shape [1], which Adadelta refuses.

Severity: refused
Line: paddle.optimizer.Adadelta(parameters=[Tensor([],"float32")], grad_clip=paddle.nn.ClipGradByGlobalNorm(1.0))
Raises: should have same dimension
Source: clipping is documented only to scale the gradients.
"""

import paddle

weight = paddle.create_parameter([], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Adadelta(parameters=[weight], grad_clip=paddle.nn.ClipGradByGlobalNorm(0.5)).step()
assert weight.item() < 0
