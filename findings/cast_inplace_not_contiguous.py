"""cast_, and so cumsum_ and cumprod_ with a dtype, raises for a tensor that is not contiguous.

Severity: refused
Class: trivial
Line: paddle.cumsum_(Tensor([2],"float32",is_contiguous=False,strides=[2]), dtype="float64", )
Raises: does not match the type of data
Source: it takes the same values when they are contiguous, and no documentation asks for a layout.
"""

import paddle

out = paddle.cast_(paddle.ones([2, 3]).T, "float64")
assert out.dtype == paddle.float64, out.dtype
