"""compat.min and compat.max refuse integers that were cast from a tensor which needs a gradient.

Severity: refused
Class: trivial
Line: y = paddle.Tensor.int64(Tensor([3],"float32")); paddle.compat.min(y, dim=-1)
Options: --subject paddle-static
Raises: should stop gradient
Source: int64 is a documented dtype. The cast leaves stop_gradient False, which the function then refuses.
"""

import paddle

x = paddle.to_tensor([2.0, 1.0], stop_gradient=False)
assert paddle.compat.min(x.astype("int64"), dim=0).values.item() == 1
