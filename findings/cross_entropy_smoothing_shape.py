"""label_smoothing adds an axis to the unreduced loss of cross_entropy.

Severity: wrong
Line: paddle.nn.functional.cross_entropy(Tensor([6, 5],"float32"), Tensor([6],"int64"), reduction="none", label_smoothing=0.2)
Source: with soft_label=False, the loss is documented to have the dimensions of the labels.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

loss = F.cross_entropy(paddle.ones([6, 5]), paddle.zeros([6], "int64"), reduction="none", label_smoothing=0.2)
np.testing.assert_array_equal(list(loss.shape), [6])
