"""sqrt of infinity is NaN, but for the last few elements of a tensor.

Severity: special
Line: paddle.sqrt(Tensor([9, 9],"float32"))
Options: --inputs special
Source: IEEE 754 gives infinity, and so does Paddle for a tensor of one element.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.sqrt(paddle.full([16], np.inf)), np.inf)
