"""An in-place operator that changes the dtype or the shape, as cast_ and cumsum_ can, raises unless x is contiguous.

Severity: refused
Class: trivial
Line: paddle.cumsum_(Tensor([2],"float32",is_contiguous=False,strides=[2]), dtype="float64", )
Line: paddle.cumsum_(Tensor([2, 3],"float32",is_contiguous=False,strides=[1,2]), )
Source: they take the same values when they are contiguous, and no documentation asks for a layout.
"""

import paddle

assert paddle.cast_(paddle.ones([2, 3]).T, "float64").dtype == paddle.float64
assert paddle.cumsum_(paddle.ones([2, 3]).T).shape == [6]
