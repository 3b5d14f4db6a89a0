"""local_response_norm refuses an empty image.

Severity: refused
Class: trivial
Line: paddle.nn.functional.local_response_norm(Tensor([2, 3, 0],"float32"), 3)
Raises: Expected every dim's size
Source: it takes an empty batch, and the result is documented to have the shape of x.
"""

import paddle
import paddle.nn.functional as F

assert F.local_response_norm(paddle.ones([2, 3, 0]), 3).shape == [2, 3, 0]
