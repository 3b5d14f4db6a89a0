"""bilinear returns unwritten memory if an input has no features.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.bilinear(Tensor([3, 0],"float32"), Tensor([3, 2],"float32"), Tensor([4, 0, 2],"float32"))
Source: a sum of no products is 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

for _ in range(20):
    paddle.full([30, 40], 7.0)  # leaves something in the freed memory
    out = F.bilinear(paddle.ones([30, 0]), paddle.ones([30, 2]), paddle.ones([40, 0, 2]))
    np.testing.assert_array_equal(out, 0)
    del out
