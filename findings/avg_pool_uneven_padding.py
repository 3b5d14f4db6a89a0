"""With exclusive=False, average pooling counts no more padding after an axis than there is before it.

Severity: wrong
Line: paddle.nn.functional.avg_pool2d(Tensor([1, 1, 4, 4],"float32"), 3, 1, list[0,2,0,2,], exclusive=False)
Source: uneven padding is documented, and exclusive=False is documented to count the padding.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.avg_pool1d(paddle.ones([1, 1, 2]), 2, 1, [0, 1], exclusive=False), [[[1, 0.5]]])
