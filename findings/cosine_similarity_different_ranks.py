"""cosine_similarity takes the norms along another axis than the product if the ranks differ.

Severity: wrong
Line: paddle.nn.functional.cosine_similarity(Tensor([3, 3],"float32"), Tensor([3, 3, 3],"float32"), axis=1)
Source: the inputs broadcast, and the cosine of a vector with itself is 1 along whichever axis.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[1.0, 2.0], [30.0, 40.0]])
np.testing.assert_allclose(F.cosine_similarity(x, x.unsqueeze(0), axis=1), 1, rtol=1e-5)
