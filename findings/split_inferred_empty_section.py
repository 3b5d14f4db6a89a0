"""split refuses a section of -1 that comes out empty, though it takes a 0.

Severity: refused
Class: trivial
Line: paddle.split(Tensor([4, 3],"float32"), list[3,-1,], 1)
Raises: must be less than
Source: the -1 stands for what the other sections leave.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.split(paddle.ones([4, 3]), [3, -1], 1)[1].shape, [4, 0])
