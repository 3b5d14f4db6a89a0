"""With full_matrices, svd never writes the square factor of an empty matrix.

Severity: wrong
Class: trivial
Line: paddle.linalg.svd(Tensor([0, 3],"float64"), full_matrices=True)
Source: the factor must be orthogonal, as in NumPy. Only positive sizes are documented, so an exception would do too.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
try:
    vh = paddle.linalg.svd(paddle.ones([0, 20]), full_matrices=True)[2].numpy()
except ValueError:
    pass
else:
    np.testing.assert_allclose(vh @ vh.T, np.eye(20), atol=1e-5)
