"""hardshrink keeps a value that equals the threshold.

Severity: wrong
Line: paddle.nn.functional.hardshrink(Tensor([3],"float32",values=[-0.5,0.5,2.0]), )
Source: x is documented to be kept only if x > threshold or x < -threshold, as in Torch.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.nn.functional.hardshrink(paddle.to_tensor([-0.5, 0.5, 2.0])), [0, 0, 2])
