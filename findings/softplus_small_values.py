"""softplus, log_sigmoid, mish and the losses on logits compute log(1 + y), and so lose a small y.

Severity: precision
Line: paddle.nn.functional.softplus(Tensor([8, 16],"float32"))
Line: paddle.nn.functional.log_sigmoid(Tensor([8, 16],"float32"))
Source: softplus is documented as log(1 + exp(x)), which is positive. A model that takes a variance from it gets 0.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.nn.functional.softplus(paddle.to_tensor([-20.0])), [np.exp(-20)], rtol=1e-3)
