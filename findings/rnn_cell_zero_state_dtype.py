"""A recurrent cell in float64 raises unless it is given its states, because it makes them in the default dtype.

Severity: refused
Class: convention
Line: paddle.nn.GRUCell(3, 4)(Tensor([2, 3],"float64"))
Raises: does not match the type of data
Source: without states, zeros are documented to be used, and GRU makes them in the dtype of its input. The helper
    get_initial_states does say that it falls back on the default dtype.
"""

import numpy as np
import paddle

cell, x = paddle.nn.GRUCell(3, 4).to(dtype="float64"), paddle.ones([2, 3], "float64")
expected, _ = cell(x, paddle.zeros([2, 4], "float64"))
np.testing.assert_allclose(cell(x)[0], expected)
