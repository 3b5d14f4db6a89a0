"""clip_ of integers raises if max is left out.

Severity: refused
Line: paddle.Tensor.clip_(Tensor([9],"int32"), min=0)
Raises: max should be greater than or equal to min
Source: both bounds are documented as optional, and clip takes the call. The largest float32 stands in for max, and
    wraps round.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.to_tensor([5, -5]).clip_(min=0), [5, 0])
