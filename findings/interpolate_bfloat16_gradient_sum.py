"""The gradient of interpolate is added up in bfloat16, so it stops growing at 256.

Severity: precision
Class: trivial
Line: paddle.nn.functional.interpolate(Tensor([2, 8, 2, 2],"bfloat16"), list[128,128])
Source: the one pixel is repeated 1,024 times, which bfloat16 holds exactly.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([1, 1, 1, 1], dtype="bfloat16")
x.stop_gradient = False
F.interpolate(x, [32, 32]).astype("float32").sum().backward()
np.testing.assert_allclose(x.grad.astype("float32"), 1024, rtol=0.02)
