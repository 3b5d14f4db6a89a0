"""send_uv and send_ue_recv add 1e-12 to the divisor.

Severity: precision
Class: trivial
Line: paddle.geometric.send_uv(Tensor([1, 1],"float64"), Tensor([1, 1],"float64",values=[1e-12]), Tensor([1],"int64"), Tensor([1],"int64"), "div")
Source: the message is documented as the quotient, with no epsilon.
"""

import numpy as np
import paddle

x, index = paddle.to_tensor([[1e-12]], "float64"), paddle.to_tensor([0])
np.testing.assert_allclose(paddle.geometric.send_uv(x, x, index, index, "div"), [[1]])
