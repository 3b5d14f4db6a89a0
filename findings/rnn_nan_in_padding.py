"""A NaN in the padding of a sequence spoils the final state of a recurrent layer.

Severity: special
Line: paddle.nn.GRU(1, 2)(Tensor([1, 2, 1],"float32",values=[1.0,nan]), sequence_length=Tensor([1],"int64",values=[1]))
Line: paddle.nn.RNN(paddle.nn.GRUCell(1, 2))(Tensor([1, 2, 1],"float32",values=[1.0,nan]), sequence_length=Tensor([1],"int64",values=[1]))
Source: the steps from the valid length on are documented as paddings. They are multiplied by 0, and not left out.
"""

import numpy as np
import paddle

layer, x = paddle.nn.GRU(1, 2), paddle.to_tensor([[[1.0], [np.nan]]])
_, state = layer(x, sequence_length=paddle.to_tensor([1]))
np.testing.assert_allclose(state, layer(x[:, :1])[1], atol=1e-6)
