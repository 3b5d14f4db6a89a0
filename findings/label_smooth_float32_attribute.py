"""label_smooth rounds epsilon to float32 for float64 labels, as selu and other operators do with their numbers.

Severity: precision
Class: convention
Line: paddle.nn.functional.label_smooth(Tensor([4, 7],"float64"), epsilon=0.1)
Source: the documentation gives (1 - epsilon) * label + epsilon / classes. Most of Paddle's attributes are float32 by
    design.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(
    F.label_smooth(paddle.to_tensor([[1.0, 0.0]], "float64"), epsilon=0.1), [[0.95, 0.05]], rtol=1e-12
)
