"""send_u_recv takes a 0-D x, and writes outside its result.

Severity: invalid-crash
Class: trivial
Line: paddle.geometric.send_u_recv(Tensor([],"float64"), Tensor([1],"int32"), Tensor([1],"int32"), out_size=67108864)
Source: the indices name rows of x, and a number has none.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

index = paddle.to_tensor([0])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.geometric.send_u_recv(paddle.ones([]), index, index, out_size=1 << 26)
