"""svdvals drops a leading batch dimension of 1.

Severity: wrong
Line: paddle.linalg.svdvals(Tensor([1, 2, 3, 4],"float32"), )
Source: the documentation gives the shape [..., K] for an input of [..., M, N].
"""

import paddle

out = paddle.linalg.svdvals(paddle.rand([1, 2, 3, 4]))
assert list(out.shape) == [1, 2, 3], out.shape
