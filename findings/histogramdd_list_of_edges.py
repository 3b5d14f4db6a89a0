"""histogramdd refuses a list of edges, and takes only a tuple.

Severity: refused
Line: paddle.histogramdd(Tensor([6, 2],"float32"), list[Tensor([3],"float32"),Tensor([4],"float32"),], )
Raises: must be int
Source: bins is documented as "list[Tensor], list[int], or int".
"""

import numpy as np
import paddle

counts, _ = paddle.histogramdd(paddle.to_tensor([[0.5], [1.5], [1.7]]), [paddle.to_tensor([0.0, 1.0, 2.0])])
np.testing.assert_array_equal(counts, [1, 2])
