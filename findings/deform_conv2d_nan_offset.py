"""The backward pass of deform_conv2d segfaults on an offset of NaN.

Severity: crash
Line: paddle.vision.ops.deform_conv2d(Tensor([1, 1, 2, 2],"float64"), Tensor([1, 2, 2, 2],"float64",values=[nan]), Tensor([1, 1, 1, 1],"float64"))
Source: offsets are learned, so a model that diverges makes such ones. The forward pass takes them.
"""

import paddle

x, offset, weight = paddle.ones([1, 1, 2, 2]), paddle.full([1, 2, 2, 2], float("nan")), paddle.ones([1, 1, 1, 1])
x.stop_gradient = offset.stop_gradient = False
paddle.vision.ops.deform_conv2d(x, offset, weight).sum().backward()
assert list(x.grad.shape) == [1, 1, 2, 2], x.grad.shape
