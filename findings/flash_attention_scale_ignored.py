"""flash_attention ignores softmax_scale wherever it falls back on plain attention, as on the CPU.

Severity: wrong
Line: paddle.nn.functional.flash_attention.flash_attention(Tensor([1, 2, 1, 8],"float32"), Tensor([1, 3, 1, 8],"float32"), Tensor([1, 3, 1, 8],"float32"), softmax_scale=2.0)
Source: softmax_scale is the factor of the scores. Flash attention 3 applies it and version 2 refuses it, but the
    fallback does neither.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

query, key = paddle.ones([1, 1, 1, 1]), paddle.to_tensor([0.0, 1.0]).reshape([1, 2, 1, 1])
out, _ = F.flash_attention.flash_attention(query, key, key, softmax_scale=3.0)
np.testing.assert_allclose(out.item(), 1 / (1 + np.exp(-3)), rtol=1e-5)
