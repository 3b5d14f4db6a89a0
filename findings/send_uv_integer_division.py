"""send_uv and send_ue_recv refuse to divide integers.

Severity: refused
Class: trivial
Line: paddle.geometric.send_uv(Tensor([1, 1],"int64"), Tensor([1, 1],"int64"), Tensor([1],"int64"), Tensor([1],"int64"), "div")
Raises: does not match the type of data
Source: int32 and int64 are documented for all four operations. They multiply by 1.0 / y, which has another dtype.
"""

import numpy as np
import paddle

x, y, index = paddle.to_tensor([[6]]), paddle.to_tensor([[2]]), paddle.to_tensor([0])
np.testing.assert_array_equal(paddle.geometric.send_uv(x, y, index, index, "div"), [[3]])
