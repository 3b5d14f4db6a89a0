"""hypot overflows where its result does not.

Severity: special
Line: paddle.hypot(Tensor([16, 16],"float32"), Tensor([16, 16],"float32"))
Options: --inputs special
Source: NumPy's hypot, like C's, exists to avoid the overflow of the squares.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.hypot(paddle.to_tensor([3e30]), paddle.to_tensor([4e30])), [5e30], rtol=1e-5)
