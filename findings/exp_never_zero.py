"""exp of a very negative number, even of -inf, is 3e-39 and not 0, so a product with a large factor is wrong.

Severity: special
Line: paddle.distribution.Gumbel(1.0, 0.1).prob(Tensor([256],"float32"))
Source: the documentation gives e ** x. The last few elements of a tensor do get 0.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.exp(paddle.full([16], -np.inf)), np.zeros(16))
