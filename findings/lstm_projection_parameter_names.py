"""In an LSTM with proj_size, the names of the parameters after the first cell's stand for other parameters.

Severity: wrong
Line: none, since a line reaches the parameters by their cells, and the outputs are right
Source: weight_ih_l[k] is documented as the input weights of layer k. The names leave out weight_ho, so weight_ih_l1 is
    the projection of layer 0, and code that initializes or loads by these names writes to the wrong tensors.
"""

import paddle

layer = paddle.nn.LSTM(3, 4, num_layers=2, proj_size=2)
assert layer.weight_ih_l1.shape == [16, 2], layer.weight_ih_l1.shape
