"""segment_sum, segment_mean, segment_min and segment_max segfault on an input with no rows.

Severity: crash
Line: paddle.geometric.segment_sum(Tensor([0, 3],"float32"), Tensor([0],"int32"))
Source: there are as many ids as rows, as documented, and so no segments.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    list(paddle.geometric.segment_sum(paddle.ones([0, 3]), paddle.zeros([0], "int32")).shape), [0, 3]
)
