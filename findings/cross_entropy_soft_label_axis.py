"""cross_entropy smooths and weighs soft labels along the last axis, whatever axis says.

Severity: wrong
Line: paddle.nn.functional.cross_entropy(Tensor([4, 3, 5],"float32"), Tensor([4, 3, 5],"float32"), axis=1, soft_label=True, label_smoothing=0.1)
Line: paddle.nn.functional.cross_entropy(Tensor([4, 3, 3],"float32"), Tensor([4, 3, 3],"float32"), Tensor([3],"float32"), axis=1, soft_label=True)
Source: smoothing is documented to mix the label with a uniform distribution over the classes, which lie along axis. So
    equal scores for two classes cost log 2.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

label = paddle.full([1, 2, 5], 0.5)
loss = F.cross_entropy(paddle.zeros([1, 2, 5]), label, soft_label=True, axis=1, label_smoothing=0.5)
np.testing.assert_allclose(loss, np.log(2), rtol=1e-5)
