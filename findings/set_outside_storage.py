"""Tensor.set_ takes an offset that puts the tensor past the end of its source.

Severity: not-refused
Class: trivial
Line: paddle.Tensor.set_(Tensor([1],"float64"), source=Tensor([],"float64"), stride=list[1,], offset=1)
Source: the element would be read from outside the storage.
"""

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    paddle.ones([1], "float64").set_(paddle.ones([], "float64"), stride=[1], offset=1)
