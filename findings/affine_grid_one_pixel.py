"""affine_grid gives NaN for an axis of one pixel, with the default align_corners.

Severity: wrong
Line: paddle.nn.functional.affine_grid(Tensor([1, 2, 3],"float32"), list[1,1,1,3])
Source: any size is documented. Wherever the one row is taken to lie, the identity puts the columns at -1, 0 and 1.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

identity = paddle.to_tensor([[[1.0, 0, 0], [0, 1, 0]]])
np.testing.assert_allclose(F.affine_grid(identity, [1, 1, 1, 3])[0, 0, :, 0], [-1, 0, 1])
