"""incubate.layers.correlation divides by a stride of 0.

Severity: invalid-crash
Reported: 77546
Line: paddle.incubate.layers.correlation(Tensor([1, 2, 4, 4],"float32"), Tensor([1, 2, 4, 4],"float32"), 1, 1, 1, 1, 0)
Source: a stride must be positive, and the convolutions raise for 0.
"""

import numpy as np
import paddle

x = paddle.ones([1, 2, 4, 4])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.incubate.layers.correlation(x, x, pad_size=1, kernel_size=1, max_displacement=1, stride1=1, stride2=0)
