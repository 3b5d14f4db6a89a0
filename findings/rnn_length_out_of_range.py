"""SimpleRNN, LSTM and GRU segfault on a sequence_length that is out of range.

Severity: invalid-crash
Line: paddle.nn.GRU(3, 4, direction="bidirect")(Tensor([2, 5, 3],"float32"), sequence_length=Tensor([2],"int32",values=[10000000]))
Line: paddle.nn.GRU(3, 4)(Tensor([2, 5, 3],"float32"), sequence_length=Tensor([2],"int32",values=[-10000000]))
Source: a length lies between 0 and the number of steps. Another must be refused, or cut to that range.
"""

import contextlib

import paddle

layer = paddle.nn.GRU(3, 4, direction="bidirect")
for length in (10_000_000, -10_000_000):
    with contextlib.suppress(ValueError):
        layer(paddle.ones([2, 5, 3]), sequence_length=paddle.to_tensor([length, length]))
