"""logaddexp of two equal infinities is NaN.

Severity: special
Reported: 79462
Line: paddle.logaddexp(Tensor([6, 9],"float32"), Tensor([6, 9],"float32"))
Options: --inputs special
Source: the documentation gives log(exp(x) + exp(y)).
"""

import numpy as np
import paddle

x = paddle.to_tensor([np.inf, -np.inf])
np.testing.assert_array_equal(paddle.logaddexp(x, x), [np.inf, -np.inf])
