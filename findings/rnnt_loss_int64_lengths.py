"""rnnt_loss refuses lengths in int64.

Severity: refused
Line: paddle.nn.functional.rnnt_loss(Tensor([2, 5, 4, 6],"float32"), Tensor([2, 3],"int32"), Tensor([2],"int64"), Tensor([2],"int64"))
Raises: does not match the type of data
Source: int64 is the only dtype that is documented for them.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def loss(dtype):
    lengths = paddle.to_tensor([2], dtype)
    return F.rnnt_loss(F.log_softmax(paddle.ones([1, 2, 3, 4])), paddle.ones([1, 2], "int32"), lengths, lengths)


np.testing.assert_allclose(loss("int64"), loss("int32"))
