"""pinv gives a wrong inverse for a complex matrix with hermitian=False.

Severity: not-refused
Line: paddle.linalg.pinv(Tensor([2, 2],"complex64"), )
Source: the documentation asks for hermitian=True with complex numbers, but the call is taken and a conjugate is left
out.
"""

import numpy as np
import paddle

x = np.array([[1 + 1j, 2], [3j, 4]], "complex64")
try:
    out = paddle.linalg.pinv(paddle.to_tensor(x))
except (ValueError, TypeError):
    pass
else:
    np.testing.assert_allclose(out, np.linalg.inv(x), atol=1e-5)
