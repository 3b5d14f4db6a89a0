"""clip still clips on the side where no bound is given.

Severity: special
Line: paddle.clip(Tensor([9, 9],"float32"), min=0.5)
Options: --inputs special
Source: the documentation gives min(max(x, min), max), with both bounds optional. NumPy leaves the open side alone.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.clip(paddle.to_tensor([np.inf]), min=0), [np.inf])
np.testing.assert_array_equal(paddle.clip(paddle.to_tensor([2**63 - 1]), min=0), [2**63 - 1])
