"""The gradients of GRU are NaN once its reset gate closes fully, as it may for inputs of about 100 in float32.

Severity: wrong
Line: paddle.nn.GRU(1, 8)(Tensor([2, 1, 1],"float32",values=[1000.0,-1000.0]))
Source: the documented formula is smooth everywhere, and RNN over the same cell gives a finite gradient.
"""

import numpy as np
import paddle

layer = paddle.nn.GRU(1, 1)
for parameter in layer.parameters():
    parameter.set_value(paddle.ones(parameter.shape))


def gradient(function):
    x = paddle.to_tensor([[[-200.0]]], stop_gradient=False)
    function(x)[0].sum().backward()
    return x.grad.numpy()


np.testing.assert_allclose(gradient(layer), gradient(layer[0]), atol=1e-6, equal_nan=False)
