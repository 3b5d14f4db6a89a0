"""resize_ of a slice takes its elements from the start of the storage.

Severity: wrong
Line: paddle.Tensor.resize_(Tensor([4],"int64",offset=2), list[2,])
Source: it is documented to resize x, so the first elements of x stay, as in Torch.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.arange(6)[2:].resize_([2]), [2, 3])
