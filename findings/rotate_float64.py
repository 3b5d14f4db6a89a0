"""vision.transforms.rotate refuses a float64 image, since it makes its grid in float32.

Severity: refused
Class: trivial
Line: paddle.vision.transforms.rotate(Tensor([3, 6, 9],"float64"), 25.0, "bilinear", )
Source: the documentation takes any tensor, and resize, pad and grid_sample take float64.
"""

import numpy as np
import paddle

image = paddle.arange(48, dtype="float64").reshape([3, 4, 4])
np.testing.assert_array_equal(paddle.vision.transforms.rotate(image, 180), image.numpy()[:, ::-1, ::-1])
