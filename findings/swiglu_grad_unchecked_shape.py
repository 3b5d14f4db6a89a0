"""_C_ops.swiglu_grad does not check the shape of its gradient, and reads past it.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.swiglu_grad(Tensor([4],"float32"), Tensor([4],"float32"), Tensor([0],"float32"))
Source: the gradient of an output has the output's shape.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle._C_ops.swiglu_grad(paddle.ones([4]), paddle.ones([4]), paddle.ones([0]))
