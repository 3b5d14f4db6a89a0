"""gelu of the largest floats overflows.

Severity: special
Class: trivial
Line: paddle.nn.functional.gelu(Tensor([8, 8],"float64"))
Options: --inputs special
Source: the documented formula is x there. The kernel doubles x before it halves it.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.gelu(paddle.to_tensor(np.array([1.7e308]))), [1.7e308])
