"""baddbmm takes the rows of a 2-D input for the batch, and so adds the wrong elements or raises.

Severity: wrong
Line: paddle.baddbmm(Tensor([2, 2],"float32"), Tensor([2, 2, 2],"float32"), Tensor([2, 2, 2],"float32"))
Source: the formula is alpha * x * y + beta * input, in which a matrix broadcasts over the batch, as it does in Torch.
"""

import numpy as np
import paddle

x, addend = paddle.zeros([2, 2, 2]), paddle.to_tensor([[1.0, 2], [3, 4]])
np.testing.assert_array_equal(paddle.baddbmm(addend, x, x), x @ x + addend)
