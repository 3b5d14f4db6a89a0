"""layer_norm refuses an epsilon over 0.001.

Severity: refused
Class: trivial
Line: paddle.nn.functional.layer_norm(Tensor([2, 6],"float32"), 6, epsilon=0.01)
Raises: should be between
Source: the documentation gives epsilon no limit, and group_norm takes this one.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.layer_norm(paddle.to_tensor([[1.0, 3.0]]), 2, epsilon=0.01)
np.testing.assert_allclose(out, np.array([[-1, 1]]) / np.sqrt(1.01), rtol=1e-5)
