"""The gradient of std is NaN where the values do not vary.

Severity: wrong
Class: convention
Line: paddle.std(Tensor([1],"float32"), unbiased=False, )
Source: the deviation of one value is always 0, and so is its derivative. Torch gives 0 for any constant row. A longer
    row has a kink there, so NaN is defensible.
"""

import numpy as np
import paddle

x = paddle.to_tensor([2.0], stop_gradient=False)
paddle.std(x, unbiased=False).backward()
np.testing.assert_array_equal(x.grad, [0])
