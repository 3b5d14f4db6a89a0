"""resize_ gives a tensor that grows no more memory, so the next operator raises.

Severity: refused
Line: paddle.Tensor.resize_(Tensor([2],"float32"), list[4,])
Raises: dimension is out of bound
Source: without fill_zero, the new elements are documented to exist, with undetermined values.
"""

import numpy as np
import paddle

np.testing.assert_array_equal((paddle.ones([2]).resize_([4]) + 1)[:2], [2, 2])
