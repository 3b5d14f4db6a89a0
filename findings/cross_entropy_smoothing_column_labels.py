"""With label_smoothing, cross_entropy takes labels of the shape [N, 1] for soft labels, and refuses integers.

Severity: refused
Line: paddle.nn.functional.cross_entropy(Tensor([4, 3],"float32"), Tensor([4, 1],"int64"), label_smoothing=0.1)
Raises: label_smooth
Source: hard labels are documented as [N] or [N, 1], in int32 or int64, and both are allowed with label_smoothing.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x, label = paddle.arange(6.0).reshape([2, 3]), paddle.to_tensor([0, 2])
expected = F.cross_entropy(x, label, label_smoothing=0.1)
np.testing.assert_allclose(F.cross_entropy(x, label[:, None], label_smoothing=0.1), expected, rtol=1e-5)
