"""Fractional max pooling takes a negative kernel_size, and its backward pass writes outside the gradient.

Severity: not-refused
Class: trivial
Line: paddle.nn.functional.fractional_max_pool2d(Tensor([1, 1, 7, 7],"float32"), 3, -100, 0.3)
Source: kernel_size is documented as the size of the windows. Each comes out empty, with the index -1.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    F.fractional_max_pool2d(paddle.ones([1, 1, 7, 7]), 3, -100, 0.3)
