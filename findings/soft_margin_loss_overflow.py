"""soft_margin_loss is infinite from a margin of -89 in float32.

Severity: special
Class: trivial
Line: paddle.nn.functional.soft_margin_loss(Tensor([1],"float32",values=[-100.0]), Tensor([1],"float32",values=[1.0]))
Source: the documented log(1 + exp(-label * x)) is 100 here.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.soft_margin_loss(paddle.to_tensor([-100.0]), paddle.ones([1])), 100, rtol=1e-5)
