"""send_ue_recv and send_uv do not check their indices, and go outside their buffers.

Severity: invalid-crash
Line: paddle.geometric.send_ue_recv(Tensor([1, 1],"float32"), Tensor([1, 1],"float32"), Tensor([1],"int64",values=[1099511627776]), Tensor([1],"int64"))
Source: the indices name rows of x, and send_u_recv refuses one that is out of range.
"""

import numpy as np
import paddle

x = paddle.ones([1, 1])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.geometric.send_ue_recv(x, x, paddle.to_tensor([1 << 40]), paddle.to_tensor([0]))
