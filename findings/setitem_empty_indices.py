"""An assignment at two empty indices raises, and so does multi_label_margin_loss if no row has a label.

Severity: refused
Line: paddle.nn.functional.multi_label_margin_loss(Tensor([2, 3],"float32"), Tensor([2, 3],"int64",values=[-1]))
Raises: p_index is nullptr
Source: NumPy assigns to no element. The loss is documented to sum over the labels before the first -1, so it is 0.
"""

import numpy as np
import paddle

x, none = paddle.ones([2, 3]), paddle.zeros([0], "int64")
x[none, none] = 0
np.testing.assert_array_equal(x, np.ones([2, 3]))
