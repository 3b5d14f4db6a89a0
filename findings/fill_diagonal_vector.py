"""Tensor.fill_diagonal_ divides by zero on a vector.

Severity: invalid-crash
Class: trivial
Line: paddle.Tensor.fill_diagonal_(Tensor([3],"float32"), 2, -1)
Source: a vector has no diagonal, and NumPy raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.ones([3]).fill_diagonal_(2, -1)
