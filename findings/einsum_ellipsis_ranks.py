"""einsum of three operands fails when an ellipsis stands for no axis in one of them.

Severity: refused
Line: paddle.einsum("ij...,...,...->...", Tensor([2, 2],"float32"), Tensor([2],"float32"), Tensor([],"float32"), )
Source: the axes under an ellipsis are documented to broadcast.
"""

import numpy as np
import paddle

out = paddle.einsum("ij...,...,...->...", paddle.ones([2, 2]), paddle.ones([2]), paddle.ones([]))
np.testing.assert_array_equal(out, [4, 4])
