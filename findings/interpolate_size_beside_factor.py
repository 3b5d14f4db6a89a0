"""interpolate refuses size beside scale_factor.

Severity: refused
Class: trivial
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 4, 4],"float32"), list[6,6], 2.0)
Raises: Only one of size or scale_factor
Source: size is documented to have the higher priority.
"""

import paddle
import paddle.nn.functional as F

assert F.interpolate(paddle.ones([1, 1, 4, 4]), [6, 6], 2.0).shape == [1, 1, 6, 6]
