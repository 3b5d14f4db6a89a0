"""fill_diagonal_ cuts a diagonal below the main one short in a tall matrix.

Severity: wrong
Line: paddle.Tensor.fill_diagonal_(Tensor([4, 2],"float32"), 1, -1)
Source: offset is documented as the offset from the main diagonal. Only as many rows are filled as there are columns.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.zeros([4, 2]).fill_diagonal_(1, offset=-1), np.eye(4, 2, -1))
