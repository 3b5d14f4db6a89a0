"""The backward pass of roi_align widens a region of less than a pixel, and the forward pass does not.

Severity: wrong
Line: paddle.vision.ops.roi_align(Tensor([1, 2, 9, 9],"float64"), Tensor([12, 4],"float64"), Tensor([1],"int32"), 2)
Source: the result is linear in x, so the gradient by a pixel is the result for an image of that pixel alone.
"""

import numpy as np
import paddle


def pooled(x):
    return paddle.vision.ops.roi_align(x, paddle.to_tensor([[1.5, 1.5, 2.0, 2.0]]), paddle.to_tensor([1], "int32"), 1)


x = paddle.zeros([1, 1, 4, 4])
x.stop_gradient = False
pooled(x).backward()
np.testing.assert_allclose(
    x.grad.flatten(), [pooled(pixel.reshape(x.shape)).item() for pixel in paddle.eye(16)], atol=1e-6
)
