"""For uint8, bilinear interpolate cuts off a sum that was rounded down, so a white image gets pixels of 254.

Severity: precision
Line: paddle.nn.functional.interpolate(Tensor([1, 1, 2, 2],"uint8",values=[255]), size=list[38,42,], mode="bilinear", align_corners=True)
Source: uint8 is a documented dtype, and the weights add up to 1, so an image of one value keeps it.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.full([1, 1, 2, 2], 255, "uint8")
np.testing.assert_array_equal(F.interpolate(x, [38, 42], mode="bilinear", align_corners=True), 255)
