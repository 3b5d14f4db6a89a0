"""With right=True, searchsorted and bucketize place -inf after everything.

Severity: special
Class: trivial
Line: paddle.searchsorted(Tensor([5],"float32"), Tensor([24],"float32"), right=True)
Options: --inputs special
Source: that place is documented for inf and NaN. NumPy gives 0, and so does Paddle with right=False.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.searchsorted(paddle.to_tensor([1.0, 2]), paddle.to_tensor([-np.inf]), right=True), [0]
)
