"""gather takes an axis from -2 * rank to -rank - 1, reads outside the shape, and can segfault.

Severity: not-refused
Line: paddle.gather(Tensor([2, 2],"float32"), Tensor([1],"int64",values=[0]), axis=-3)
Source: its own message for an axis further out gives the range as [-rank, rank - 1].
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.gather(paddle.ones([2, 2]), paddle.to_tensor([0]), axis=-3)
