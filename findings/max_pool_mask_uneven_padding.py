"""With return_mask=True, max pooling refuses uneven padding.

Severity: refused
Line: paddle.nn.functional.max_pool2d(Tensor([1, 1, 4, 4],"float32"), 3, 1, list[0,1,0,1,], True)
Raises: Paddings size
Source: four paddings are documented, and return_mask only to add the indices.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.randn([1, 1, 4, 4])
np.testing.assert_array_equal(F.max_pool2d(x, 3, 1, [0, 1, 0, 1], True)[0], F.max_pool2d(x, 3, 1, [0, 1, 0, 1]))
