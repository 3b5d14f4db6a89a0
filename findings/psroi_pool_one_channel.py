"""psroi_pool refuses to make a single output channel.

Severity: refused
Class: trivial
Line: paddle.vision.ops.psroi_pool(Tensor([1, 4, 6, 6],"float32"), Tensor([2, 4],"float32"), Tensor([1],"int32"), 2)
Raises: pooled output channels
Source: the output is documented to have C / (pooled_h * pooled_w) channels, with no least number.
"""

import numpy as np
import paddle

box, counts = paddle.to_tensor([[0.0, 0, 3, 3]]), paddle.to_tensor([1], "int32")
np.testing.assert_allclose(paddle.vision.ops.psroi_pool(paddle.ones([1, 4, 6, 6]), box, counts, 2), 1)
