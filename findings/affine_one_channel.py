"""vision.transforms.affine refuses a tensor of one channel with its default fill.

Severity: refused
Line: paddle.vision.transforms.affine(Tensor([1, 6, 9],"float32"), 20.0, list[1,-2,], 1.2, list[0,0,], "bilinear", )
Source: the documentation speaks of images of one channel, and uses a fill that is a number for all bands.
"""

import numpy as np
import paddle

image = paddle.arange(16, dtype="float32").reshape([1, 4, 4])
np.testing.assert_array_equal(paddle.vision.transforms.affine(image, 0, [0, 0], 1.0, [0, 0]), image)
