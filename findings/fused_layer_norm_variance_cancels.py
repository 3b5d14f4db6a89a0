"""fused_layer_norm loses the variance of rows with a large mean, and then gives NaN.

Severity: precision
Line: paddle.incubate.nn.functional.fused_layer_norm(Tensor([256, 1],"float32"), None, Tensor([1],"float32"), 1e-12)
Only: on a CPU with AVX-512, which the kernel needs.
Source: layer normalization does not depend on the mean, and layer_norm is right here. The kernel takes the square of
    the mean from the mean of the squares, which can be negative.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor(np.random.RandomState(0).randn(2, 64).astype("float32") + 1000)
out = paddle.incubate.nn.functional.fused_layer_norm(x, paddle.ones([64]), paddle.zeros([64]), 1e-5)[0]
np.testing.assert_allclose(out, F.layer_norm(x, [64]), atol=1e-2)
