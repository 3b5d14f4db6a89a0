"""einsum raises if a repeated label is followed by a new one, as in "iij", though it takes "jii" and "iji".

Severity: refused
Line: paddle.einsum("iij->i", Tensor([2, 2, 3],"float32"))
Raises: The reduce dim index
Source: a repeated label takes the diagonal wherever it stands, as in NumPy.
"""

import numpy as np
import paddle

x = np.arange(12, dtype="float32").reshape(2, 2, 3)
np.testing.assert_array_equal(paddle.einsum("iij->i", paddle.to_tensor(x)), np.einsum("iij->i", x))
