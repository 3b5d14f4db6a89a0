"""compat.max and compat.min of a tensor without dimensions return the input's memory.

Severity: wrong
Class: trivial
Line: paddle.compat.max(Tensor([],"float32"), 0)
Source: for every other rank, and in Torch, which compat follows, the result is a new tensor.
"""

import paddle

x = paddle.zeros([])
paddle.compat.max(x, 0).values[...] = 1
assert x.item() == 0
