"""The second gradient of matmul is wrong for complex matrices.

Severity: wrong
Line: paddle._C_ops.matmul_grad(Tensor([3, 2],"complex128"), Tensor([2, 2],"complex128"), Tensor([3, 2],"complex128"), False, False)
Source: the gradient of y is conj(x). Its imaginary part is minus that of x, whose gradient is -i.
"""

import numpy as np
import paddle

x, y = (paddle.to_tensor([[each]], stop_gradient=False) for each in (1 + 2j, 3 + 4j))
first = paddle.grad(x @ y, y, paddle.to_tensor([[1 + 0j]]), create_graph=True)[0]
np.testing.assert_allclose(first.detach(), [[1 - 2j]])
first.imag().sum().backward()
np.testing.assert_allclose(x.grad, [[-1j]])
