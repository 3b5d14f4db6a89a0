"""hypot of float32 and float64 gives float64 with the precision of float32.

Severity: precision
Class: trivial
Line: paddle.hypot(Tensor([6],"float32"), Tensor([1],"float64"), )
Source: each operand is squared before the two are promoted.
"""

import numpy as np
import paddle

x = np.array([1.1], "float32")
out = paddle.hypot(paddle.to_tensor(x), paddle.ones([1], "float64"))
np.testing.assert_allclose(out, np.hypot(x.astype("float64"), 1), rtol=1e-12)
