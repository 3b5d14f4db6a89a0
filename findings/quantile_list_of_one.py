"""quantile and nanquantile drop the first axis for a list of one q.

Severity: wrong
Line: paddle.quantile(Tensor([3, 4],"float32"), list[0.5,], 1, )
Source: for a list, the first dimension of the output is documented as the number of q. NumPy and Torch keep it.
"""

import paddle

out = paddle.quantile(paddle.ones([3, 4]), [0.5], axis=1)
assert list(out.shape) == [1, 3], out.shape
