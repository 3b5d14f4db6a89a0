"""MultiHeadAttention and the transformer layers take a mask of bfloat16 for one of integers, and so lose the scores.

Severity: wrong
Line: paddle.nn.MultiHeadAttention(4, 2)(Tensor([1, 3, 4],"float32"), attn_mask=Tensor([1, 1, 3, 3],"bfloat16"))
Source: the documentation says that a mask of floats has 0 at the positions that are wanted.
"""

import numpy as np
import paddle

paddle.seed(0)
layer, x = paddle.nn.MultiHeadAttention(4, 2), paddle.randn([1, 3, 4])
np.testing.assert_allclose(layer(x, attn_mask=paddle.zeros([1, 1, 3, 3], "bfloat16")), layer(x), atol=1e-5)
