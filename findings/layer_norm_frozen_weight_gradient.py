"""The gradient of layer_norm ignores a weight that needs no gradient itself.

Severity: wrong
Line: paddle.nn.functional.layer_norm(Tensor([2, 4],"float32"), 4, Tensor([4],"float32",stop_gradient=True))
Source: the result is documented to be scaled by the weight, so a weight of 0 makes it constant. A frozen LayerNorm is
    common in fine-tuning.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[1.0, 2.0, 4.0]], stop_gradient=False)
F.layer_norm(x, 3, paddle.zeros([3]))[0, 0].backward()
np.testing.assert_allclose(x.grad, 0, atol=1e-6)
