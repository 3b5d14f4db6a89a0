"""SimpleRNN, LSTM and GRU segfault without a bias, or raise IndexError when they are built.

Severity: crash
Line: paddle.nn.GRU(3, 4, bias_ih_attr=False)(Tensor([2, 5, 3],"float32"))
Line: paddle.nn.LSTM(3, 4, bias_ih_attr=False, bias_hh_attr=False)(Tensor([2, 5, 3],"float32"))
Source: False is the usual way to leave a bias out, the type of the argument admits it, and the cells take it. RNNBase
    has code for it, but then hands the kernel too few weights.
"""

import numpy as np
import paddle

layer, x = paddle.nn.GRU(3, 4, bias_ih_attr=False), paddle.ones([2, 5, 3])
np.testing.assert_allclose(layer(x)[0], layer[0](x)[0], atol=1e-6)
