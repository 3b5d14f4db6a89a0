"""amax and amin take an empty axis, and return memory that was never written.

Severity: not-refused
Class: trivial
Line: paddle.amax(Tensor([2, 0],"float32"), 1)
Source: an empty axis has no extreme. max, min and NumPy refuse it.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.amax(paddle.zeros([2, 0]), 1)
