"""vision.transforms.affine turns a tensor that is not square about the wrong center.

Severity: wrong
Line: paddle.vision.transforms.affine(Tensor([3, 6, 9],"float32"), -35, list[0,1], 0.8, list[0,0], center=list[3,2])
Source: center is documented as (x, y) from the upper left corner, by default the middle of the image.
"""

import numpy as np
import paddle

image = paddle.arange(3 * 4 * 8, dtype="float32").reshape([3, 4, 8])
turned = paddle.vision.transforms.affine(image, 180, [0, 0], 1.0, [0, 0], center=[4, 2])
np.testing.assert_array_equal(turned, image.numpy()[:, ::-1, ::-1])
