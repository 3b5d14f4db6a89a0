"""An index into an empty axis segfaults.

Severity: invalid-crash
Reported: 78251
Line: paddle.Tensor.__getitem__(Tensor([0, 3],"float32"), list[1,2,])
Source: the indices are out of range, and NumPy raises IndexError.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.zeros([0, 3])[[1, 2]]
