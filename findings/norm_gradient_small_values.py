"""The gradient of a p-norm shrinks for small values, because 1e-12 is added to norm ** (p - 1): by half at 1e-4 for p=4.

Severity: wrong
Line: paddle.linalg.vector_norm(Tensor([2],"float32",values=[0.0001,0.00005]), 4.0, )
Line: paddle.nn.functional.normalize(Tensor([4, 6],"float32"), epsilon=0.1)
Source: the norm of one positive number is that number, and vector_norm documents no epsilon. normalize passes its own
    epsilon to the same kernel, so a large one spoils its gradient at norms of any size.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1e-4], stop_gradient=False)
paddle.linalg.vector_norm(x, 4).backward()
np.testing.assert_allclose(x.grad, 1, rtol=1e-4)
