"""BiRNN makes the initial state of its backward cell with the forward cell, and so raises if the two differ.

Severity: refused
Line: paddle.nn.BiRNN(paddle.nn.GRUCell(3, 4), paddle.nn.GRUCell(3, 2))(Tensor([2, 5, 3],"float32"))
Raises: matmul
Source: the output's size is documented as cell_fw.hidden_size + cell_bw.hidden_size, and the initial states as made
    for each cell.
"""

import paddle

layer = paddle.nn.BiRNN(paddle.nn.GRUCell(3, 4), paddle.nn.GRUCell(3, 2))
assert layer(paddle.ones([2, 5, 3]))[0].shape == [2, 5, 6]
