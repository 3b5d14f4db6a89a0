"""The backward pass of broadcast_tensors segfaults if an output is not used, as in the entropy of Laplace.

Severity: crash
Line: paddle.distribution.Laplace(Tensor([3],"float32"), Tensor([3],"float32")).entropy()
Source: all inputs need a gradient here, and the first output is x itself.
"""

import numpy as np
import paddle

x, y = (paddle.to_tensor([1.0], stop_gradient=False) for _ in range(2))
first, _ = paddle.broadcast_tensors([x, y])
first.sum().backward()
np.testing.assert_array_equal(x.grad, [1])
