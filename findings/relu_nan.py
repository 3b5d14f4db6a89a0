"""relu turns NaN into 0, also in the losses that call it.

Severity: special
Reported: 79351
Line: paddle.nn.functional.relu(Tensor([6, 9],"float32"))
Options: --inputs special
Source: the documentation gives max(0, x), and paddle.maximum keeps NaN.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(F.relu(paddle.full([16], np.nan)), np.nan)
