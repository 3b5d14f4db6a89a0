"""instance_norm of a constant image is far from 0.

Severity: precision
Reported: 30502
Line: paddle.nn.functional.instance_norm(Tensor([1, 1, 256, 256],"float32",values=[54.68]))
Source: by the documented formula, a value less its own mean is 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.instance_norm(paddle.full([1, 1, 256, 256], 54.68)), 0, atol=0.01)
