"""An in-place operator that changes the dtype or the shape, as cast_ and cumsum_ can, raises unless x is contiguous.

Severity: refused
Class: trivial
Line: paddle.cumsum_(Tensor([2],"float32",is_contiguous=False,strides=[2]), dtype="float64", )
Line: paddle.cumsum_(Tensor([2, 3],"float32",is_contiguous=False,strides=[1,2]), )
Line: paddle.Tensor.cast_(Tensor([2],"float32",is_contiguous=False,strides=[2]), "int64", )
Line: paddle.logical_not_(Tensor([2],"float32",is_contiguous=False,strides=[2]), )
Line: paddle.Tensor.resize_(Tensor([2],"float32",strides=[2],stop_gradient=True), list[1,])
Source: they take the same values when they are contiguous, and no documentation asks for a layout. The result is copied
    back into the old layout, also for resize_, set_ and the in-place comparisons.
"""

import paddle

assert paddle.cast_(paddle.ones([2, 3]).T, "float64").dtype == paddle.float64
assert paddle.cumsum_(paddle.ones([2, 3]).T).shape == [6]
