"""gather takes indices into an axis without elements, and makes rows up.

Severity: not-refused
Class: trivial
Line: paddle.gather(Tensor([0, 4],"float32"), Tensor([3],"int64"))
Source: every index is out of range, and NumPy raises IndexError.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.gather(paddle.ones([0, 4]), paddle.to_tensor([0, 1, 2]))
