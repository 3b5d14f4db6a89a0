"""gammainc and gammaincc read past the end of an operand that is broadcast.

Severity: wrong
Line: paddle.gammainc(Tensor([3, 40],"float32"), y=Tensor([1, 40],"float32"), )
Source: the result has the broadcast shape, but the kernel walks both operands in step.
"""

import numpy as np
import paddle

y = np.linspace(0.5, 4, 40, dtype="float32").reshape(1, 40)
out = paddle.gammainc(paddle.ones([3, 40]), paddle.to_tensor(y))
np.testing.assert_allclose(out, np.tile(1 - np.exp(-y), (3, 1)), rtol=1e-5)
