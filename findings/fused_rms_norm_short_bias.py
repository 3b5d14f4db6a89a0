"""fused_rms_norm does not check the size of norm_bias, and reads past it.

Severity: not-refused
Line: paddle.incubate.nn.functional.fused_rms_norm(Tensor([1, 2],"float32"), Tensor([2],"float32"), Tensor([],"float32"), 0.1)
Only: on a CPU with AVX-512, which the kernel needs.
Source: the bias is added to each row of the output. The size of the weight is checked.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.incubate.nn.functional.fused_rms_norm(paddle.ones([1, 64]), paddle.ones([64]), paddle.ones([1]), 0.1, 1)
