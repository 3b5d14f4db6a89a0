"""isin gives one answer for all of x when test_x is 0-D.

Severity: wrong
Line: paddle.isin(Tensor([2],"float64"), Tensor([],"float64"), )
Source: the result is documented to have the shape of x.
"""

import paddle

out = paddle.isin(paddle.to_tensor([1.0, 2]), paddle.to_tensor(2.0))
assert out.tolist() == [False, True], out
