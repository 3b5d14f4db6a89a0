"""SimpleRNN, LSTM and GRU have no backward pass in evaluation mode.

Severity: refused
Class: convention
Line: none, since the catalog asks for no gradients in that pass: every line of these layers would fail
Raises: holds no memory
Source: eval() is documented to affect only such layers as Dropout and BatchNorm, and RNN over the same cell has the
    gradient. cuDNN has this limit too, but Torch on the CPU does not.
"""

import numpy as np
import paddle

layer = paddle.nn.GRU(3, 4)


def gradient():
    x = paddle.ones([2, 5, 3])
    x.stop_gradient = False
    layer(x)[0].sum().backward()
    return x.grad.numpy()


expected = gradient()
layer.eval()
np.testing.assert_allclose(gradient(), expected, atol=1e-6)
