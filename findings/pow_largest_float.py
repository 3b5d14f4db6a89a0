"""The largest float64 to the power of 1 overflows.

Severity: special
Class: trivial
Line: paddle.pow(Tensor([16, 16],"float64"), Tensor([16, 16],"float64"))
Options: --inputs special
Source: x to the power of 1 is x.
"""

import numpy as np
import paddle

x = np.full(8, np.finfo("float64").min)
np.testing.assert_allclose(paddle.pow(paddle.to_tensor(x), paddle.ones([8], "float64")), x)
