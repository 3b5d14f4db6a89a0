"""The backward pass of put_along_axis writes to the row before for a negative index, or outside the tensor.

Severity: crash
Line: none, because negative indices are not documented here, so a line that states one is left unchecked.
Source: the forward pass counts them from the end, and an element that it overwrites has no gradient.
"""

import numpy as np
import paddle

x = paddle.ones([2, 3])
x.stop_gradient = False
paddle.put_along_axis(x, paddle.to_tensor([[0], [-1]]), 0.0, 1).sum().backward()
np.testing.assert_array_equal(x.grad, [[0, 1, 1], [1, 1, 0]])
