"""lstsq drops the batch dimension of its solution for a batch of one.

Severity: wrong
Line: paddle.linalg.lstsq(Tensor([1, 4, 2],"float32"), Tensor([1, 4, 3],"float32"))
Source: the solution is documented to have the shape (*, N, K), as it has for a batch of two.
"""

import paddle

solution = paddle.linalg.lstsq(paddle.eye(4, 2).unsqueeze(0), paddle.ones([1, 4, 3]))[0]
assert solution.shape == [1, 2, 3], solution.shape
