"""With use_multi_tensor, Adam segfaults on a parameter that is not contiguous, and Momentum raises.

Severity: crash
Line: paddle.optimizer.Adam(parameters=[Tensor([4, 3],"float32",is_contiguous=False,strides=[1,4])], use_multi_tensor=True)
Source: the layout of a tensor is no part of its value, and the option is documented only to update all parameters at
    once.
"""

import numpy as np
import paddle

weight = paddle.zeros([3, 4]).t()
weight.stop_gradient = False
weight.sum().backward()
paddle.optimizer.Adam(0.1, parameters=[weight], use_multi_tensor=True).step()
np.testing.assert_allclose(weight.numpy(), -0.1, rtol=1e-4)
