"""narrow of a slice counts from the start of the storage, and returns other elements.

Severity: wrong
Line: paddle.narrow(Tensor([4],"float32",offset=2), 0, 1, 2)
Source: it is documented to give the elements of its input from start to start + length.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.narrow(paddle.arange(6)[2:], 0, 1, 2), [3, 4])
