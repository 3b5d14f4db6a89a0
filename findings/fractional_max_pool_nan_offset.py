"""Fractional max pooling takes a random_u of NaN, and its backward pass writes outside the gradient.

Severity: not-refused
Class: trivial
Line: paddle.nn.functional.fractional_max_pool2d(Tensor([1, 1, 7, 7],"float32",stop_gradient=True), 2, random_u=nan)
Source: random_u is documented to lie in (0, 1). With NaN, each window comes out empty, with the index -1.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    F.fractional_max_pool2d(paddle.ones([1, 1, 7, 7]), 2, random_u=float("nan"))
