"""unique counts a NaN zero times.

Severity: special
Reported: 73692
Line: paddle.unique(Tensor([2],"float32",values=[1.0,nan]), return_counts=True)
Source: the counts are documented as how often each value occurs, so they add up to the number of elements.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.unique(paddle.to_tensor([1.0, np.nan]), return_counts=True)[1], [1, 1])
