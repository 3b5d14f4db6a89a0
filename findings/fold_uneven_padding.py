"""fold ignores the bottom and right paddings, and so refuses what unfold makes with them.

Severity: refused
Line: paddle.nn.functional.fold(Tensor([1, 8, 20],"float32"), list[4,4,], 2, paddings=list[1,0,1,1,])
Raises: Given input output_size
Source: four paddings are documented as top, left, bottom and right.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

patches = F.unfold(paddle.ones([1, 1, 4, 4]), 2, paddings=[1, 0, 1, 1])
out = F.fold(patches, [4, 4], 2, paddings=[1, 0, 1, 1])
np.testing.assert_array_equal(out[0, 0], [[2, 4, 4, 4]] * 4)
