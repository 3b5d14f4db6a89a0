"""cdist drops the batch dimensions when an operand is empty.

Severity: wrong
Class: trivial
Line: paddle.cdist(Tensor([2, 0, 3],"float32"), Tensor([2, 4, 3],"float32"), 3.0, )
Source: the documentation gives the shape B x P x R.
"""

import paddle

out = paddle.cdist(paddle.ones([2, 0, 3]), paddle.ones([2, 4, 3]))
assert list(out.shape) == [2, 0, 4], out.shape
