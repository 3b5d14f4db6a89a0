"""nonzero refuses a tensor without dimensions.

Severity: refused
Class: trivial
Line: paddle.nonzero(Tensor([],"bool"))
Raises: at least 1
Source: the result is documented to have the shape [z, n] for n dimensions, as in Torch.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.nonzero(paddle.to_tensor(True)).shape, [1, 0])
