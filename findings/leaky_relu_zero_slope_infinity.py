"""With a slope of 0, leaky_relu returns -inf unchanged.

Severity: special
Class: trivial
Line: paddle.nn.functional.leaky_relu(Tensor([8, 8],"float32"), 0.0)
Options: --inputs special
Source: the documented slope times x is NaN there, and its limit is 0.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.leaky_relu(paddle.to_tensor([-np.inf]), 0.0).item()
assert out == 0 or np.isnan(out)
