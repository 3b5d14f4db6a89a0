"""For integers, quantile and nanquantile cut q to a whole number, and give the minimum. "linear" raises.

Severity: wrong
Line: paddle.quantile(Tensor([5],"int64"), 0.3, interpolation="midpoint", )
Line: paddle.quantile(Tensor([5],"int64"), 0.3, )
Source: int32 and int64 are among the documented dtypes of x.
"""

import numpy as np
import paddle

x = paddle.to_tensor([0, 10, 20])
np.testing.assert_allclose(paddle.quantile(x, 0.5, interpolation="lower"), 10)
np.testing.assert_allclose(paddle.quantile(x, 0.25), 5)
