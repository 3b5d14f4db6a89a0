"""If the mean of the middle two rounds to one of them, median and nanmedian give that one the whole gradient.

Severity: wrong
Class: trivial
Line: paddle.median(Tensor([1, 2],"float32",values=[10000.0,10000.001]), axis=1, )
Source: the result is documented as the mean of the two, so each gets half.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[10000.0, 10000.001]], stop_gradient=False)
paddle.median(x, 1).backward()
np.testing.assert_allclose(x.grad, [[0.5, 0.5]])
