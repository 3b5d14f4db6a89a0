"""embedding takes the id -1, and returns the memory that lies before the table.

Severity: not-refused
Line: paddle.nn.functional.embedding(Tensor([1],"int64",values=[-1]), Tensor([3, 2],"float32",stop_gradient=True))
Source: an id below 0 is documented to raise. Other ids that are out of range do.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError)):
    paddle.nn.functional.embedding(paddle.to_tensor([-1]), paddle.ones([3, 2]))
