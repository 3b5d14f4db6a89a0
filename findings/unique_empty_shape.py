"""unique does not flatten an empty input.

Severity: wrong
Class: trivial
Line: paddle.unique(Tensor([2, 0],"float32"))
Source: without an axis, the input is documented to be flattened.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(list(paddle.unique(paddle.zeros([2, 0])).shape), [0])
