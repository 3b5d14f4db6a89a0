"""rnnt_loss does not check its labels, and a negative one makes it write outside the gradient.

Severity: not-refused
Line: paddle.nn.functional.rnnt_loss(Tensor([1, 1, 2, 3],"float32"), Tensor([1, 1],"int32",values=[3]), Tensor([1],"int32"), Tensor([1],"int32"))
Source: a label is one of the classes on the last axis of the input. The label here stays inside the buffers, and takes
    a score of the next place.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

label, length = paddle.to_tensor([[3]], "int32"), paddle.to_tensor([1], "int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    F.rnnt_loss(paddle.zeros([1, 1, 2, 3]), label, length, length)
