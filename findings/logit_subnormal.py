"""logit takes a subnormal number for the smallest normal one.

Severity: special
Class: trivial
Line: paddle.logit(Tensor([9, 9],"float64"))
Options: --inputs special
Source: the documentation gives log(x / (1 - x)).
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.logit(paddle.to_tensor(np.full(16, 1e-310))), np.log(1e-310))
