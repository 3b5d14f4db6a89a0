"""hsigmoid_loss does not check its labels, and segfaults on a negative one.

Severity: invalid-crash
Line: paddle.nn.functional.hsigmoid_loss(Tensor([4, 16],"float32"), Tensor([4],"int64",values=[-17]), 2, Tensor([1, 16],"float32"))
Source: a label is one of the num_classes classes. The other losses raise for one that is not.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.nn.functional.hsigmoid_loss(paddle.ones([4, 16]), paddle.full([4], -17, "int64"), 2, paddle.ones([1, 16]))
