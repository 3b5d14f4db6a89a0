"""repeat_interleave refuses 0 repetitions as a number, though not in a tensor.

Severity: refused
Class: trivial
Line: paddle.repeat_interleave(Tensor([4],"float32"), 0)
Raises: larger than zero
Source: the documentation sets no least count, and NumPy and Torch give an empty result.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.repeat_interleave(paddle.ones([2]), 0).shape, [0])
