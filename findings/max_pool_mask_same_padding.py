"""With return_mask=True, max pooling drops SAME padding.

Severity: wrong
Line: paddle.nn.functional.max_pool2d(Tensor([1, 1, 5, 5],"float32"), 2, 2, "SAME", True)
Source: return_mask is documented only to add the indices, and without it the result is 3 by 3.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out, _ = F.max_pool2d(paddle.ones([1, 1, 5, 5]), 2, 2, "SAME", return_mask=True)
np.testing.assert_array_equal(out, np.ones([1, 1, 3, 3]))
