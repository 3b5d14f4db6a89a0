"""lstsq returns no rank if y is empty.

Severity: wrong
Class: trivial
Line: paddle.linalg.lstsq(Tensor([4, 2],"float32"), Tensor([4, 0],"float32"), driver="gelsd")
Source: this driver is documented to return the rank of x, whatever y is.
"""

import paddle

assert paddle.linalg.lstsq(paddle.eye(2), paddle.zeros([2, 0]), driver="gelsd")[2].tolist() == 2
