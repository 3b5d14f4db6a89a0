"""With exclusive=True, the operator cumsum returns a tensor of one element unchanged.

Severity: wrong
Class: trivial
Line: paddle._C_ops.cumsum(Tensor([1],"float32"), 0, False, True, False)
Source: an exclusive sum starts at 0, as it does for several rows of one element.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle._C_ops.cumsum(paddle.to_tensor([5.0]), 0, False, True, False), [0])
