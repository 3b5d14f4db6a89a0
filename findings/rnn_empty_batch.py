"""With sequence_length, GRU divides by zero on an empty batch.

Severity: crash
Class: trivial
Line: paddle.nn.GRU(3, 6)(Tensor([0, 8, 3],"float32"), sequence_length=Tensor([0],"int64"))
Source: an empty batch has an empty output, as it has with RNN over the same cell.
"""

import paddle

x = paddle.ones([0, 8, 3])
x.stop_gradient = False
out, _ = paddle.nn.GRU(3, 6)(x, sequence_length=paddle.ones([0], "int64"))
out.sum().backward()
assert out.shape == [0, 8, 6]
