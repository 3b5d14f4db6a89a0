"""compat.split returns no tensor for an empty axis.

Severity: wrong
Class: trivial
Line: paddle.compat.split(Tensor([0, 2],"float32"), 3, )
Source: it is documented to behave as torch.split, which returns one empty chunk.
"""

import paddle

chunks = paddle.compat.split(paddle.zeros([0, 2]), 3)
assert [each.shape for each in chunks] == [[0, 2]], chunks
