"""logcumsumexp of a long float32 row stops growing.

Severity: precision
Class: trivial
Line: paddle.logcumsumexp(Tensor([200016],"float32"))
Source: over n zeros the documented formula gives log(n). The total is kept as a logarithm, whose rounding swallows a
    small term.
"""

import numpy as np
import paddle

count = 2_500_000
np.testing.assert_allclose(paddle.logcumsumexp(paddle.zeros([count]))[-1], np.log(count), rtol=1e-3)
