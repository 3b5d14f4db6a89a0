"""Max unpooling writes outside its output for a negative index.

Severity: invalid-crash
Line: paddle.nn.functional.max_unpool1d(Tensor([1, 1, 2],"float32"), Tensor([1, 1, 2],"int32",values=[-2000000000,-100000000]), 2)
Source: the indices are documented as those of a max pooling, and one that is too large raises.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

indices = paddle.to_tensor([[[-2_000_000_000, -100_000_000]]], dtype="int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    F.max_unpool1d(paddle.ones([1, 1, 2]), indices, 2)
