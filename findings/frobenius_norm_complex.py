"""The Frobenius norm of a complex matrix squares the elements, not their absolute values.

Severity: wrong
Line: paddle.linalg.norm(Tensor([3, 3],"complex64"), "fro", list[0,1,], )
Source: a norm is real and not negative. The kernel is registered for complex numbers, and without an axis linalg.norm
    gives the right one.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[3, 4j]])
np.testing.assert_allclose(paddle.linalg.norm(x, "fro", [0, 1]).numpy(), 5, rtol=1e-6)
