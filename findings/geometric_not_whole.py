"""geometric_ draws numbers that are not whole.

Severity: wrong
Line: paddle.Tensor.geometric_(Tensor([3],"float32"), 0.5)
Source: it is documented to draw from the geometric distribution, which counts trials. The values are exponential.
"""

import numpy as np
import paddle

drawn = paddle.zeros([100]).geometric_(0.5).numpy()
np.testing.assert_array_equal(drawn, drawn.round())
