"""A tensor of shape [1] is refused as a size under NumPy 2.4 or later.

Severity: refused
Line: none, because apitest's extras hold NumPy below 2.4.
Raises: returned a result with an exception set
Source: a tensor is documented as a shape, and Paddle allows that NumPy. Tensor.__index__ calls int() on an array that
    has dimensions.
"""

import warnings

import numpy as np
import paddle

# An older NumPy only warns of what 2.4 refuses.
warnings.filterwarnings("error", "Conversion of an array with ndim > 0", DeprecationWarning)
np.testing.assert_array_equal(list(paddle.reshape(paddle.ones([2, 3]), paddle.to_tensor([6])).shape), [6])
