"""label_smooth takes a 0-D label, and reads its number of classes from outside the shape.

Severity: not-refused
Class: trivial
Line: paddle.nn.functional.label_smooth(Tensor([],"float32"))
Source: the label is documented to have an axis of classes. With one class, a label of 1 would stay 1.
"""

import contextlib

import numpy as np
import paddle
import paddle.nn.functional as F

with contextlib.suppress(ValueError):
    for _ in range(8):
        np.testing.assert_allclose(F.label_smooth(paddle.to_tensor(1.0)), 1, rtol=1e-6)
