"""A write through a view changes the base's values, but the base's gradient takes no notice of it.

Severity: wrong
Line: x = Tensor([4],"float32"); y = paddle.view(x, [2, 2]); paddle.Tensor.scale_(y, 3.0); paddle.scale(x)
Source: view is documented to share its data with x, so after the write x is 3 times the leaf, and that is what the
    forward pass gives. Paddle raises for other writes that would spoil a gradient.
"""

import numpy as np
import paddle

leaf = paddle.ones([4])
leaf.stop_gradient = False
x = leaf.clone()
x.view([2, 2]).scale_(3.0)
total = x.sum()
np.testing.assert_allclose(total, 12)
total.backward()
np.testing.assert_allclose(leaf.grad, 3)
