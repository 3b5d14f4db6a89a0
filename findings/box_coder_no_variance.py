"""box_coder refuses prior_box_var=None.

Severity: refused
Line: paddle.vision.ops.box_coder(Tensor([7, 4],"float32"), None, Tensor([5, 4],"float32"))
Raises: Input prior_box_var must be
Source: None is documented to leave the variance out.
"""

import numpy as np
import paddle

box = paddle.to_tensor([[0.0, 0, 1, 1]])
np.testing.assert_array_equal(paddle.vision.ops.box_coder(box, None, box), np.zeros([1, 1, 4]))
