"""scaled_dot_product_attention takes a scale of 0 for None.

Severity: wrong
Class: trivial
Line: paddle.compat.nn.functional.scaled_dot_product_attention(Tensor([3, 5, 8],"float32"), Tensor([3, 6, 8],"float32"), Tensor([3, 6, 8],"float32"), scale=0.0)
Source: only None is documented to mean 1 / sqrt(head_dim); with 0, all keys weigh the same.
"""  # noqa: E501

import numpy as np
import paddle

x = paddle.to_tensor([[[1.0, 0.0], [0.0, 3.0]]])
out = paddle.compat.nn.functional.scaled_dot_product_attention(x, x, x, scale=0.0)
np.testing.assert_allclose(out, [[[0.5, 1.5], [0.5, 1.5]]], rtol=1e-6)
