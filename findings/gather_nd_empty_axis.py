"""gather_nd takes indices into an axis without elements, and returns memory that it never wrote.

Severity: not-refused
Class: trivial
Line: paddle.gather_nd(Tensor([0, 0],"int64"), Tensor([1],"int32"))
Source: every index is out of range, and gather_nd refuses such an index into any other axis.
"""

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    paddle.gather_nd(paddle.ones([0, 3]), paddle.to_tensor([[1]]))
