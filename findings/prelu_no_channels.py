"""prelu refuses a weight for each channel if there are no channels.

Severity: refused
Class: trivial
Line: paddle.nn.functional.prelu(Tensor([2, 0],"float32"), Tensor([0],"float32"))
Raises: size of weight Alpha must be one
Source: the weight is documented to have the shape [in], where in is the number of channels.
"""

import paddle
import paddle.nn.functional as F

assert F.prelu(paddle.ones([2, 0]), paddle.ones([0])).shape == [2, 0]
