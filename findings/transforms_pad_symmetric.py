"""vision.transforms.pad refuses the mode "symmetric" for a tensor.

Severity: refused
Line: paddle.vision.transforms.pad(Tensor([3, 4, 5],"float32"), 2, padding_mode="symmetric", )
Source: the documentation lists the mode, with this example, and takes tensors.
"""

import numpy as np
import paddle

padded = paddle.vision.transforms.pad(paddle.to_tensor([[[1.0, 2, 3, 4]]]), [2, 0], padding_mode="symmetric")
np.testing.assert_array_equal(padded, [[[2, 1, 1, 2, 3, 4, 4, 3]]])
