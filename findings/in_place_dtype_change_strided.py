"""cast_, less_than_ and other in-place operators that change the dtype raise if x is not contiguous.

Severity: refused
Class: trivial
Line: paddle.Tensor.cast_(Tensor([2],"float32",is_contiguous=False,strides=[2]), "int64", )
Line: paddle.logical_not_(Tensor([2],"float32",is_contiguous=False,strides=[2]), )
Raises: does not match the type of data
Source: they are documented as in-place versions with no word on strides, and the message is of an internal check.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.5, 2.5], [3.5, 4.5]]).T
np.testing.assert_array_equal(x.cast_("int64"), [[1, 3], [2, 4]])
