"""diag_embed cuts its input off from the graph, without a word.

Severity: wrong
Line: paddle.diag_embed(Tensor([2, 3],"float32"))
Source: the result holds the input's elements. The documentation states no such limit, and diag and diagflat have
none.
"""

import numpy as np
import paddle

x = paddle.ones([2])
x.stop_gradient = False
(paddle.diag_embed(x).sum() + x.sum()).backward()
np.testing.assert_array_equal(x.grad, [2, 2])
