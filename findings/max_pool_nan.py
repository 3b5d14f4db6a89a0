"""Max pooling drops a NaN unless it is the last of its window.

Severity: special
Line: paddle.nn.functional.max_pool1d(Tensor([2, 4, 16],"float32"), 4)
Options: --inputs special
Source: paddle.max gives NaN wherever in the window it is.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.max_pool1d(paddle.to_tensor([[[np.nan, 1, 2, np.nan]]]), 2), [[[np.nan, np.nan]]])
