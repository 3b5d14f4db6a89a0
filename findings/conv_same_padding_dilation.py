"""With SAME padding, the convolutions silently take the dilation as 1.

Severity: wrong
Line: paddle.nn.functional.conv2d(Tensor([1, 2, 9, 9],"float32"), Tensor([2, 2, 3, 3],"float32"), padding="SAME", dilation=2)
Source: dilation is documented as the spacing of the kernel's points, with no exception for SAME.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[1.0, 0, 0, 0, 0]]])
np.testing.assert_array_equal(F.conv1d(x, paddle.ones([1, 1, 3]), padding="SAME", dilation=2), [[[1, 0, 1, 0, 0]]])
