"""adam_ raises if moment2_max is not contiguous, where it is not used.

Severity: refused
Class: trivial
Line: paddle._C_ops.adam_(Tensor([2],"float32"), Tensor([2],"float32"), Tensor([1],"float32"), Tensor([2],"float32"), Tensor([2],"float32"), Tensor([2],"float32",is_contiguous=False,strides=[2]), Tensor([1],"float32"), Tensor([1],"float32"), None, None, 0.9, 0.9, 1e-05, False, 1000, False, False, False)
Raises: must be equal with out shape
Source: the layout of a tensor is no part of its value. The operator copies back an output that it never made.
"""

import numpy as np
import paddle

param, grad, first, second = (paddle.zeros([2]) for _ in range(4))
rate, *powers = (paddle.to_tensor([0.5]) for _ in range(3))
settings = 0.9, 0.9, 1e-8, False, 1000, False, False, False
paddle._C_ops.adam_(param, grad, rate, first, second, paddle.ones([4])[::2], *powers, None, None, *settings)
np.testing.assert_array_equal(param, [0, 0])
