"""An assignment through a mask is refused beside a backward slice that starts before the axis.

Severity: refused
Class: trivial
Line: paddle.Tensor.__setitem__(Tensor([1, 1, 2],"float32"), tuple(slice(None,None,None),slice(-8,None,-1),list[True,True,],), 1.0)
Raises: non-singleton dimension
Source: Paddle's indexing follows NumPy's, where the slice is empty and nothing changes.
"""

import numpy as np
import paddle

x = paddle.zeros([1, 1, 2])
x[:, -8::-1, paddle.to_tensor([True, True])] = 1.0
np.testing.assert_array_equal(x, [[[0, 0]]])
