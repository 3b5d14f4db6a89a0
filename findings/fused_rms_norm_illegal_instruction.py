"""fused_rms_norm and fused_layer_norm die of an illegal instruction on a CPU without AVX-512.

Severity: crash
Line: paddle.incubate.nn.functional.fused_rms_norm(Tensor([2, 32],"float32"), Tensor([32],"float32"), None, 1e-05)
Only: on a CPU without AVX-512.
Source: the kernels are registered without a check of what the processor supports.
"""

import numpy as np
import paddle

out = paddle.incubate.nn.functional.fused_rms_norm(paddle.ones([2, 32]), paddle.ones([32]), None, 1e-5, 1)
np.testing.assert_allclose(out[0], 1, rtol=1e-4)
