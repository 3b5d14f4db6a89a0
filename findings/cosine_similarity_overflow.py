"""cosine_similarity leaves [-1, 1] for float32 vectors longer than about 4e9.

Severity: special
Class: trivial
Line: paddle.nn.functional.cosine_similarity(Tensor([1, 1],"float32",values=[1e15]), Tensor([1, 1],"float32",values=[1e15]))
Source: the cosine of a vector with itself is 1. The product of the squared norms overflows, and is clipped to the
    largest float.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[1e15]])
np.testing.assert_allclose(F.cosine_similarity(x, x), [1], rtol=1e-5)
