"""The backward pass does not notice that set_value overwrote a value that it needs, and gives a wrong gradient.

Severity: wrong
Class: convention
Line: y = paddle.exp(Tensor([3],"float32")); paddle.Tensor.set_value(y, Tensor([3],"float32"))
Source: after add_ the backward pass raises, and so does Torch's after a copy under no_grad. A write to Torch's
    Tensor.data goes unnoticed too, so this is defensible.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, 2], stop_gradient=False)
y = x * x
x.set_value(paddle.full([2], 5.0))
try:
    y.sum().backward()
except RuntimeError:
    pass  # A refusal is right too.
else:
    np.testing.assert_array_equal(x.grad, [2, 4])
