"""Normal.rsample draws its noise in float32, and with 0-D parameters in float64 it returns float32.

Severity: precision
Class: trivial
Line: paddle.distribution.Normal(Tensor([],"float64"), Tensor([],"float64")).rsample(list[3,])
Source: sample returns float64 here, and so does rsample if the parameters have an axis.
"""

import numpy as np
import paddle

loc, scale = paddle.to_tensor(0.0, "float64"), paddle.to_tensor(1.0, "float64")
np.testing.assert_equal(paddle.distribution.Normal(loc, scale).rsample([3]).numpy().dtype, np.float64)
