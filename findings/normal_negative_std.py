"""normal, log_normal and their in-place forms take a negative standard deviation.

Severity: not-refused
Class: trivial
Line: paddle.log_normal(mean=1.0, std=-2.0, shape=list[100,])
Source: a standard deviation is not negative, and NumPy and Torch raise.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.log_normal(1.0, -2.0, [100])
