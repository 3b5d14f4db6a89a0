"""layer_norm refuses an input that has no axis in front of normalized_shape.

Severity: refused
Line: paddle.nn.functional.layer_norm(Tensor([6],"float32"), 6)
Raises: begin_norm_axis
Source: the input is documented as [*, normalized_shape], and a single vector has a mean and a variance.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.layer_norm(paddle.to_tensor([1.0, 3.0]), 2), [-1, 1], rtol=1e-4)
