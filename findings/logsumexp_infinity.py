"""logsumexp of a row that holds infinity is NaN.

Severity: special
Line: paddle.logsumexp(Tensor([20, 4],"float32"), 1)
Options: --inputs special
Source: the documentation gives log(sum(exp(x))).
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.logsumexp(paddle.to_tensor([1.0, np.inf])), np.inf)
