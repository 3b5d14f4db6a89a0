"""For uint8, the linear mode of interpolate repeats the left neighbour and does not interpolate.

Severity: wrong
Line: paddle.nn.functional.interpolate(Tensor([1, 1, 3],"uint8",values=[0,100,200]), size=list[7,], mode="linear", data_format="NCW")
Source: uint8 is a documented dtype, and the bilinear mode interpolates the same row.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[0, 100, 200]]], "uint8")
out = F.interpolate(x, size=[7], mode="linear", data_format="NCW")
np.testing.assert_allclose(out.numpy().ravel(), [0, 14.3, 57.1, 100, 142.9, 185.7, 200], atol=1)
