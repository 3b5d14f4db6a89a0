"""Tensor.resize_ with fill_zero divides by zero for an empty tensor.

Severity: refused
Class: trivial
Line: paddle.Tensor.resize_(Tensor([2, 0],"int32"), list[4,2,], True)
Raises: division or modulo by zero
Source: x is documented as an arbitrary tensor, and the new elements as zeros.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.ones([2, 0]).resize_([4, 2], fill_zero=True), np.zeros([4, 2]))
