"""isin raises if x and a small test_x have more than nine dimensions together.

Severity: refused
Class: trivial
Line: paddle.isin(Tensor([2, 1, 1, 1, 2],"int64"), Tensor([1, 1, 1, 1, 2],"int64"), )
Source: the shape of test_x has no bearing on the result, and a larger test_x of that rank is taken.
"""

import paddle

x = paddle.ones([2, 1, 1, 1, 2])
assert paddle.isin(x, x).all()
