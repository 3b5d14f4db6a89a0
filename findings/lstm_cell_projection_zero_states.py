"""LSTMCell with proj_size raises unless it is given its states.

Severity: refused
Line: paddle.nn.LSTMCell(3, 4, proj_size=2)(Tensor([5, 3],"float32"))
Raises: matmul
Source: without states, zeros are documented to be used. Its state_shape has the sizes of h and c the wrong way round.
"""

import numpy as np
import paddle

cell, x = paddle.nn.LSTMCell(3, 4, proj_size=2), paddle.ones([5, 3])
expected, _ = cell(x, (paddle.zeros([5, 2]), paddle.zeros([5, 4])))
np.testing.assert_allclose(cell(x)[0], expected)
