"""erfinv gives infinity outside [-1, 1].

Severity: special
Class: trivial
Line: paddle.erfinv(Tensor([9, 9],"float32"))
Options: --inputs special
Source: it is documented as the inverse of erf, and no number has such an erf. SciPy and Torch give NaN.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.erfinv(paddle.to_tensor([2.0])), [np.nan])
