"""With sequence_length and initial states, the backward direction of an RNN gets wrong gradients.

Severity: wrong
Line: paddle.nn.SimpleRNN(3, 2, direction="bidirect")(Tensor([2, 3, 3],"float32"), Tensor([2, 2, 2],"float32"), Tensor([2],"int64",values=[3,1]))
Line: paddle.nn.LSTM(3, 2, direction="bidirect")(Tensor([2, 3, 3],"float32"), list[Tensor([2, 2, 2],"float32"),Tensor([2, 2, 2],"float32")], Tensor([2],"int64",values=[3,1]))
Source: a padding is no part of the sequence, so it cannot change a gradient. For a padded sequence, the backward
    pass takes zeros for the initial state. That spoils the gradient of weight_hh, and in a GRU that of the input too.
"""

import numpy as np
import paddle

paddle.seed(0)
layer = paddle.nn.SimpleRNN(1, 1, direction="bidirect")


def gradient(steps):
    layer.clear_gradients()
    out, _ = layer(paddle.ones([1, steps, 1]), paddle.ones([2, 1, 1]), paddle.to_tensor([1]))
    out[:, 0].sum().backward()
    return layer.weight_hh_l0_reverse.grad.numpy()


np.testing.assert_allclose(gradient(steps=2), gradient(steps=1), rtol=1e-5)
