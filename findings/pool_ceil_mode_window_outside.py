"""With ceil_mode, pooling adds a window that lies outside the input, and gives it -3.4e38 or NaN.

Severity: not-refused
Line: paddle.nn.functional.max_pool1d(Tensor([1, 1, 5],"float32"), 2, 2, 1, ceil_mode=True)
Source: the maximum of a window is one of its elements. Torch leaves such a window out, and to raise would do too.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

try:
    out = F.max_pool1d(paddle.ones([1, 1, 5]), 2, 2, 1, ceil_mode=True)
except (ValueError, RuntimeError):
    pass
else:
    np.testing.assert_array_equal(out, 1)
