"""Under to_static, RNN and BiRNN refuse the states of an LSTMCell in a list.

Severity: refused
Class: trivial
Line: paddle.nn.RNN(paddle.nn.LSTMCell(2, 2))(Tensor([1, 1, 2],"float32"), initial_states=list[Tensor([1, 2],"float32"),Tensor([1, 2],"float32"),])
Options: --subject paddle-static
Raises: same sequence type
Source: to_static is documented to keep the meaning of the function. initial_states is documented as a tensor, a list or
    a tuple.
"""

import numpy as np
import paddle


def function(x, state):
    return layer(x, [state, state])[0]


static = paddle.jit.to_static(function, full_graph=True, backend=None)
layer = paddle.nn.RNN(paddle.nn.LSTMCell(2, 2))
np.testing.assert_array_equal(static(paddle.ones([1, 1, 2]), paddle.ones([1, 2])).shape, [1, 1, 2])
