"""softmax of a 0-D tensor is 1 even for NaN.

Severity: special
Class: trivial
Line: paddle.nn.functional.softmax(Tensor([],"float32",values="some_nan"), )
Source: the documented exp(x) / sum(exp(x)) is NaN then, as in Torch.
"""

import numpy as np
import paddle

assert np.isnan(paddle.nn.functional.softmax(paddle.to_tensor(np.nan)).item())
