"""crop leaves a -1 in the shape of an empty result.

Severity: wrong
Class: trivial
Line: paddle.crop(Tensor([2, 2],"int64"), list[-1,0,])
Source: a size of -1 is documented to stand for the rest of the axis.
"""

import paddle

assert list(paddle.crop(paddle.ones([2, 2]), [-1, 0]).shape) == [2, 0]
