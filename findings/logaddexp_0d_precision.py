"""logaddexp of float32 and a 0-D float64 gives float64 with the precision of float32.

Severity: precision
Class: trivial
Line: paddle.logaddexp(Tensor([24],"float32"), Tensor([],"float64"), )
Source: its subtraction takes the 0-D tensor for a number, while its maximum promotes.
"""

import numpy as np
import paddle

out = paddle.logaddexp(paddle.ones([1]), paddle.to_tensor(0.3, "float64"))
np.testing.assert_allclose(out, np.logaddexp([1.0], 0.3), rtol=1e-12 if out.dtype == paddle.float64 else 1e-6)
