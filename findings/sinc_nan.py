"""sinc turns NaN into 1.

Severity: special
Class: trivial
Line: paddle.sinc(Tensor([9, 9],"float32"))
Options: --inputs special
Source: the documentation gives 1 only at 0. The code mends 0 / 0 by replacing every NaN in the result.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.sinc(paddle.to_tensor([np.nan])), [np.nan])
