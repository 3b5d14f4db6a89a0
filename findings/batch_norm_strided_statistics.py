"""batch_norm does not update running statistics that are strided views.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.batch_norm(Tensor([4, 3],"float32"), Tensor([3],"float32",is_contiguous=False,strides=[2]), Tensor([3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), True)
Source: in training, the running mean is documented to move towards the mean of the batch.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

statistics = paddle.zeros([2, 2])
mean = statistics[:, 0]
F.batch_norm(paddle.ones([3, 2]), mean, paddle.ones([2]), training=True, momentum=0.5)
np.testing.assert_allclose(mean, 0.5)
