"""Max pooling gives a window of -inf the value -3.4e38 and the index -1, at which the backward pass then writes.

Severity: crash
Line: paddle.nn.functional.adaptive_max_pool1d(Tensor([2, 3, 8],"float64"), 8, True)
Options: --inputs special
Source: the maximum of a window is one of its elements. The search starts from the lowest float32, in float64 too.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out, index = F.adaptive_max_pool1d(paddle.full([1, 1, 1], -np.inf, "float64"), 1, True)
np.testing.assert_array_equal([out.item(), index.item()], [-np.inf, 0])
