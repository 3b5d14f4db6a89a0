"""A mask that follows None in a subscript is checked against the new axis, and refused.

Severity: refused
Line: paddle.Tensor.__getitem__(Tensor([2],"float32"), tuple(None,Tensor([2],"bool"),))
Raises: bool index doesn't match
Source: Paddle's indexing follows NumPy's, where None takes up no axis of the tensor.
"""

import numpy as np
import paddle

x, mask = np.arange(2), np.array([True, False])
np.testing.assert_array_equal(paddle.to_tensor(x)[None, paddle.to_tensor(mask)], x[None, mask])
