"""With label_smoothing, cross_entropy does not ignore the rows of ignore_index.

Severity: wrong
Line: paddle.nn.functional.cross_entropy(Tensor([40, 3],"float32"), Tensor([40],"int64"), ignore_index=0, label_smoothing=0.1)
Source: with soft_label=False, such a label is documented not to contribute to the loss.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

label = paddle.to_tensor([0, 1])
loss = F.cross_entropy(paddle.zeros([2, 3]), label, ignore_index=0, reduction="sum", label_smoothing=0.1)
np.testing.assert_allclose(loss, np.log(3), rtol=1e-5)
