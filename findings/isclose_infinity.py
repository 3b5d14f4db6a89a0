"""isclose finds any number close to infinity.

Severity: special
Class: convention
Line: paddle.isclose(Tensor([16, 16],"float32"), Tensor([16, 16],"float32"))
Options: --inputs special
Source: it is documented as the analogue of numpy.isclose, though the documented inequality does hold at infinity.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.isclose(paddle.to_tensor([1.0]), paddle.to_tensor([np.inf])), np.isclose([1.0], [np.inf])
)
