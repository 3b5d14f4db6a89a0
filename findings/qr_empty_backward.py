"""The backward pass of qr raises on an empty batch.

Severity: refused
Class: trivial
Line: paddle.linalg.qr(Tensor([0, 2, 3],"float32"), "complete")
Raises: Tensor holds no memory
Source: the forward pass takes the call, and the gradient of an empty tensor is empty.
"""

import numpy as np
import paddle

x = paddle.zeros([0, 2, 3])
x.stop_gradient = False
q, r = paddle.linalg.qr(x, "complete")
(q.sum() + r.sum()).backward()
np.testing.assert_array_equal(list(x.grad.shape), [0, 2, 3])
