"""A list index beside a slice with a negative step segfaults.

Severity: crash
Line: paddle.Tensor.__getitem__(Tensor([4, 6],"float32"), tuple(list[1,2,],slice(None,None,-1),))
Source: each kind of index works alone, and NumPy takes them together.
"""

import numpy as np
import paddle

x = np.arange(24, dtype="float32").reshape(4, 6)
np.testing.assert_array_equal(paddle.to_tensor(x)[[1, 2], ::-1], x[[1, 2], ::-1])
