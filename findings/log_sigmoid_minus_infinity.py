"""log_sigmoid of -inf is NaN.

Severity: special
Reported: 79350
Line: paddle.nn.functional.log_sigmoid(Tensor([6, 9],"float32"))
Options: --inputs special
Source: the documented log(1 / (1 + exp(-x))) is -inf there.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.log_sigmoid(paddle.to_tensor([-np.inf])), [-np.inf])
