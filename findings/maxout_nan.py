"""maxout drops a NaN unless it is the last of its group.

Severity: special
Class: trivial
Line: paddle.nn.functional.maxout(Tensor([2, 8, 3, 3],"float32"), 4)
Options: --inputs special
Source: paddle.max gives NaN wherever in the group it is.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.maxout(paddle.to_tensor([np.nan, 1]).reshape([1, 2, 1, 1]), 2), np.nan)
