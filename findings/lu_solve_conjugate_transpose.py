"""lu_solve takes trans="C" for "T", and does not conjugate.

Severity: wrong
Line: paddle.linalg.lu_solve(Tensor([2, 1],"complex64"), Tensor([2, 2],"complex64"), Tensor([2],"int32"), "C")
Source: "C" is documented to solve A^H x = b, and -i x = 1 has the solution i.
"""

import numpy as np
import paddle

b, lu = paddle.to_tensor([[1 + 0j]]), paddle.to_tensor([[1j]])
np.testing.assert_allclose(paddle.linalg.lu_solve(b, lu, paddle.to_tensor([1], "int32"), "C"), [[1j]])
