"""With sparse=True, embedding gives the padding row a gradient.

Severity: wrong
Line: paddle.nn.functional.embedding(Tensor([40],"int64"), Tensor([4, 5],"float32"), 2, sparse=True)
Source: the padding row is documented not to be updated in training.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

weight = paddle.create_parameter([3, 1], "float32", default_initializer=paddle.nn.initializer.Constant(1))
F.embedding(paddle.to_tensor([0, 2]), weight, padding_idx=2, sparse=True).sum().backward()
paddle.optimizer.SGD(1.0, parameters=[weight]).step()
np.testing.assert_array_equal(weight.numpy(), [[0], [1], [1]])
