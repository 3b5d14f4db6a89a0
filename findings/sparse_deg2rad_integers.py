"""sparse.deg2rad and rad2deg refuse integers.

Severity: refused
Class: trivial
Line: paddle.sparse.deg2rad(Tensor([4],"int64"))
Raises: scale_coo
Source: int32 and int64 are among the documented dtypes.
"""

import numpy as np
import paddle

x = paddle.to_tensor([180, 0]).to_sparse_coo(1)
np.testing.assert_allclose(paddle.sparse.deg2rad(x).to_dense(), [np.pi, 0], rtol=1e-6)
