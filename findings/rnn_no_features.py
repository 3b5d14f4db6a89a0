"""SimpleRNN, LSTM and GRU cannot be built with an input_size of 0.

Severity: refused
Class: trivial
Line: paddle.nn.GRU(0, 2)(Tensor([3, 4, 0],"float32"))
Raises: concated_ranks
Source: only hidden_size must be above 0, and the cells take such an input.
"""

import paddle

assert paddle.nn.GRU(0, 2)(paddle.ones([3, 4, 0]))[0].shape == [3, 4, 2]
