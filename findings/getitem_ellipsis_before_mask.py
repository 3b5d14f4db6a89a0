"""An ellipsis takes a mask of several dimensions for one of one, so x[..., mask] is refused.

Severity: refused
Line: paddle.Tensor.__getitem__(Tensor([3, 2, 2],"float32"), tuple(Ellipsis,Tensor([2, 2],"bool"),))
Raises: did not match indexed tensor
Source: Paddle's indexing follows NumPy's, where this is `x[:, mask]`, which Paddle takes.
"""

import numpy as np
import paddle

x, mask = np.arange(12).reshape(3, 2, 2), np.eye(2, dtype=bool)
np.testing.assert_array_equal(paddle.to_tensor(x)[..., paddle.to_tensor(mask)], x[..., mask])
