"""With axis=0, overlap_add divides by zero on an empty tensor.

Severity: crash
Class: trivial
Line: paddle.signal.overlap_add(Tensor([3, 4, 0],"float32"), 1, axis=0, )
Source: the result is documented to have the shape [seq_length, ...].
"""

import paddle

out = paddle.signal.overlap_add(paddle.ones([3, 4, 0]), 1, axis=0)
assert list(out.shape) == [6, 0], out.shape
