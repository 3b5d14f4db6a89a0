"""householder_product and ormqr overwrite the diagonal of their input with 1.

Severity: wrong
Line: paddle.linalg.householder_product(Tensor([4, 3],"float32"), Tensor([3],"float32"))
Source: neither is documented to work in place.
"""

import numpy as np
import paddle

x = paddle.full([2, 2], 3.0)
paddle.linalg.householder_product(x, paddle.ones([2]))
np.testing.assert_array_equal(x, 3)
