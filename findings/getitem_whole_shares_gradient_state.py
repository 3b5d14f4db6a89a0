"""x[...] and x[:] share the gradient state of x, so a backward pass from both loses one gradient or raises.

Severity: wrong
Line: y = paddle.exp(Tensor([3],"float32")); paddle.Tensor.__getitem__(y, Ellipsis)
Source: autograd.backward adds up the gradients of its tensors, and refuses one that comes twice. The slice is another
    tensor, but setting its stop_gradient also sets that of x.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, 2], stop_gradient=False)
y = x * 2
paddle.autograd.backward([y, y[...]])
np.testing.assert_array_equal(x.grad, [4, 4])
