"""asgd_, lamb_ and other steps of optimizers do not check the shape of the gradient, and go outside their buffers.

Severity: invalid-crash
Class: trivial
Line: x = Tensor([1],"float32"); paddle._C_ops.asgd_(Tensor([4],"float32"), Tensor([1],"float32"), x, Tensor([4],"float32"), Tensor([4],"float32"), x, None, False)
Source: a gradient has the shape of its parameter. The classes in paddle.optimizer cannot make such a call.
"""

import numpy as np
import paddle

param, d, y = (paddle.ones([4]) for _ in range(3))
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle._C_ops.asgd_(param, paddle.ones([1]), paddle.ones([1]), d, y, paddle.ones([1]), None, False)
