"""With a dtype, softmax_ works on a copy and leaves x as it was.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.softmax_(Tensor([4],"float32"), dtype="float64", )
Source: it is documented as the in-place version of softmax, whose output is in place with x.
"""

import numpy as np
import paddle

x = paddle.ones([2])
paddle.nn.functional.softmax_(x, dtype="float64")
np.testing.assert_allclose(x, [0.5, 0.5])
