"""where gives a number the default dtype: it rounds it in float64, widens float16, and refuses 0 beside floats.

Severity: wrong
Line: paddle.where(Tensor([3, 5],"bool"), Tensor([5],"float16"), 0.1)
Line: paddle.where(Tensor([3, 5],"bool"), Tensor([5],"float64"), 0.1)
Line: paddle.where(Tensor([3, 5],"bool"), Tensor([5],"float32"), 0)
Source: x and y may be scalars, and the rules of promotion are documented to apply. By those, as in `x + 0.1`, a
number takes the dtype of the tensor.
"""

import paddle

no = paddle.to_tensor([False])
assert paddle.where(no, paddle.ones([1], "float64"), 0.1).item() == 0.1
assert paddle.where(no, paddle.ones([1]), 0).item() == 0
