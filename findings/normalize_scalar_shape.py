"""normalize gives a 0-D tensor the shape [1].

Severity: wrong
Class: trivial
Line: paddle.nn.functional.normalize(Tensor([],"float32"), axis=0)
Source: the result is documented to have the shape of x.
"""

import paddle
import paddle.nn.functional as F

assert F.normalize(paddle.to_tensor(2.0), axis=0).shape == []
