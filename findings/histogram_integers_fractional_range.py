"""For integers, histogram cuts min and max to whole numbers, which moves every bin.

Severity: wrong
Line: paddle.histogram(Tensor([30],"int64"), 2, min=0.5, max=2.5, )
Source: min and max are documented as floats, for integer input too. The same values as floats are counted right.
"""

import numpy as np
import paddle

counts = paddle.histogram(paddle.to_tensor([0, 1, 2]), 4, -0.5, 3.5)
np.testing.assert_array_equal(counts, [1, 1, 1, 0])
counts = paddle.histogram(paddle.to_tensor([0, 1, 2]), 2, 0.5, 2.5)
np.testing.assert_array_equal(counts, [1, 1])
