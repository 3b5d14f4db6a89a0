"""With axis=0, signal.frame divides by zero on an empty tensor.

Severity: crash
Class: trivial
Line: paddle.signal.frame(Tensor([4, 0],"float32"), 2, 1, axis=0)
Source: the result is documented to have the shape [num_frames, frame_length, ...].
"""

import paddle

out = paddle.signal.frame(paddle.ones([4, 0]), 2, 1, axis=0)
assert list(out.shape) == [3, 2, 0], out.shape
