"""reshape of a tensor without dimensions gives a copy.

Severity: wrong
Class: trivial
Line: paddle.reshape(Tensor([],"float32"), list[1,])
Source: the result is documented to share its data with x, as it does for every other rank.
"""

import paddle

x = paddle.zeros([])
x.reshape([1])[0] = 1
assert x.item() == 1
