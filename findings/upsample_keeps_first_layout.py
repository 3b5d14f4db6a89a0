"""Upsample keeps the data_format that it inferred for its first input, and then refuses an input of another rank.

Severity: refused
Class: trivial
Line: none, because it takes two calls of one layer with different inputs, and a line cannot name a layer.
Raises: Got wrong value for param `data_format`
Source: without data_format, it is documented to be inferred from the dimensions of the input.
"""

import numpy as np
import paddle

upsample = paddle.nn.Upsample(scale_factor=2.0)
upsample(paddle.ones([1, 1, 2, 2]))
np.testing.assert_equal(list(upsample(paddle.ones([1, 1, 2, 2, 2])).shape), [1, 1, 4, 4, 4])
