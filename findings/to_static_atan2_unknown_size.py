"""Under to_static, atan2 cannot broadcast against a size that is unknown until the graph runs.

Severity: refused
Line: y = paddle.crop(Tensor([2, 2],"float64"), shape=list[-1,1,], offsets=list[1,1,]); paddle.atan2(y, Tensor([1],"float64"))
Options: --subject paddle-static
Raises: InvalidArgument
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.atan2(x[x > 0], paddle.ones([1]))


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_allclose(static(paddle.ones([3])), [np.pi / 4] * 3, rtol=1e-6)
