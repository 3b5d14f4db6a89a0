"""The backward pass of prelu segfaults if only the weight needs a gradient.

Severity: crash
Line: paddle.nn.functional.prelu(Tensor([2, 3],"float32",stop_gradient=True), Tensor([1],"float32"), )
Source: the weight is documented as learnable, and x needs no gradient where it is data or comes from frozen layers.
"""

import numpy as np
import paddle

weight = paddle.to_tensor([0.25], stop_gradient=False)
paddle.nn.functional.prelu(-paddle.ones([2, 3]), weight).sum().backward()
np.testing.assert_allclose(weight.grad, [-6])
