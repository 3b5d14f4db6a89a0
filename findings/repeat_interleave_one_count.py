"""repeat_interleave does not broadcast a tensor of one count.

Severity: refused
Line: paddle.repeat_interleave(Tensor([3, 4],"float32"), Tensor([1],"int64"), 1)
Raises: length of Input(RepeatsTensor)
Source: repeats is documented to be broadcast to fit the axis.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.repeat_interleave(paddle.arange(2), paddle.to_tensor([2])), [0, 0, 1, 1])
