"""lerp refuses a weight that is a Python int, such as 0 or 1.

Severity: refused
Class: trivial
Line: paddle.lerp(Tensor([3],"float32"), Tensor([3],"float32"), 1, )
Raises: must be Tensor
Source: the weight is documented and annotated as a float, for which Python's typing and other operators take an int.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.lerp(paddle.zeros([1]), paddle.ones([1]), 1), [1])
