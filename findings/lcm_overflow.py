"""lcm multiplies before it divides, and so overflows where its result fits: in int32 from 46,341 on.

Severity: wrong
Line: paddle.lcm(Tensor([1],"int32",values=[50000]), Tensor([1],"int32",values=[50000]))
Source: the least common multiple of a number and itself is that number.
"""

import numpy as np
import paddle

x = paddle.to_tensor([50000], "int32")
np.testing.assert_array_equal(paddle.lcm(x, x), [50000])
