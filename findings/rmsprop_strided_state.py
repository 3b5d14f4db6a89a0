"""rmsprop_ refuses a state that is not contiguous.

Severity: refused
Class: trivial
Line: paddle._C_ops.rmsprop_(Tensor([2],"float32"), Tensor([2],"float32"), Tensor([2],"float32"), Tensor([2],"float32",is_contiguous=False,strides=[2]), Tensor([1],"float32"), None, None, 0.001, 0.8, 0.5, False, False)
Raises: must be the same Tensor
Source: the layout of a tensor is no part of its value, and the other optimizers' steps take such a state.
"""

import numpy as np
import paddle

param, ones, moment = paddle.ones([2]), paddle.ones([2]), paddle.zeros([4])[::2]
paddle._C_ops.rmsprop_(param, ones.clone(), ones, moment, paddle.ones([1]), None, None, 0.0, 0.5, 0.0, False, False)
np.testing.assert_allclose(param, [0, 0], atol=1e-6)
