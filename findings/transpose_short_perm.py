"""transpose takes a perm that is shorter than the tensor's rank.

Severity: not-refused
Reported: 76948
Line: paddle.transpose(Tensor([2, 3, 4],"float32"), list[1,0,])
Source: perm is documented as a permutation of the axes, and NumPy raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.transpose(paddle.ones([2, 3, 4]), [1, 0])
