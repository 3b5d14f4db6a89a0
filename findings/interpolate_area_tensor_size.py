"""For a 3-D input, the area mode of interpolate refuses a size in a tensor.

Severity: refused
Class: trivial
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 6],"float32"), Tensor([1],"int32",values=[3]), mode="area")
Raises: required numerical type
Source: size is documented as a list or a tensor, with no exception for a mode.
"""

import paddle
import paddle.nn.functional as F

assert F.interpolate(paddle.ones([1, 2, 6]), paddle.to_tensor([3], dtype="int32"), mode="area").shape == [1, 2, 3]
