"""add and subtract multiply y by alpha before they promote it, so a narrow y overflows.

Severity: wrong
Class: trivial
Line: paddle.add(Tensor([1],"float64"), Tensor([],"int8",values=[100]), alpha=3, )
Source: the result is documented as x + alpha * y, and it has the wider dtype, which holds that value.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.add(paddle.zeros([1], "float64"), paddle.to_tensor(100, "int8"), alpha=3), [300])
