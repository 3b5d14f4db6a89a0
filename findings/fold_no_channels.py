"""fold raises on an input with no channels.

Severity: refused
Class: trivial
Line: paddle.nn.functional.fold(Tensor([3, 0, 12],"float32"), list[4,5], 2)
Raises: dimension is out of bound
Source: the result is documented to have C / (kernel height * kernel width) channels, and unfold takes such an image.
"""

import paddle
import paddle.nn.functional as F

x = paddle.ones([3, 0, 12])
x.stop_gradient = False
out = F.fold(x, [4, 5], 2)
out.sum().backward()
assert out.shape == [3, 0, 4, 5]
