"""The backward pass of index_select writes to the row before for a negative index, or outside the tensor.

Severity: crash
Line: none, because negative indices are not documented here, so a line that states one is left unchecked.
Source: the forward pass counts them from the end, and the element that it selects must get the gradient.
"""

import numpy as np
import paddle

x = paddle.ones([2, 3])
x.stop_gradient = False
paddle.index_select(x, paddle.to_tensor([-1]), 1).backward(paddle.to_tensor([[0.0], [1.0]]))
np.testing.assert_array_equal(x.grad, [[0, 0, 0], [0, 0, 1]])
