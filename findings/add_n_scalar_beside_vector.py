"""add_n takes a 0-D tensor beside larger ones, and reads past it.

Severity: not-refused
Line: paddle.add_n(list[Tensor([],"float32"),Tensor([3],"float32"),])
Source: the inputs are documented to have one shape.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.add_n([paddle.ones([]), paddle.ones([3])])
