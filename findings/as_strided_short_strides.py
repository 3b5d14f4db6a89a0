"""as_strided takes fewer strides than sizes, and its backward pass can then corrupt the heap.

Severity: not-refused
Class: trivial
Line: paddle.as_strided(Tensor([4],"float32",stop_gradient=True), list[1,1,], list[0,])
Source: each axis needs a stride. Torch raises.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.as_strided(paddle.ones([4]), [1, 1], [0])
