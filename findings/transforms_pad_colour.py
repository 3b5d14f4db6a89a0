"""vision.transforms.pad refuses a fill of three channels for a tensor.

Severity: refused
Line: paddle.vision.transforms.pad(Tensor([3, 4, 5],"float32"), 1, tuple(1,2,3,), )
Source: the documentation fills R, G and B from a tuple of length 3.
"""

import numpy as np
import paddle

padded = paddle.vision.transforms.pad(paddle.zeros([3, 2, 2]), 1, (1, 2, 3))
np.testing.assert_array_equal(padded[:, 0, 0], [1, 2, 3])
