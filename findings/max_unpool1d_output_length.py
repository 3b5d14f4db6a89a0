"""max_unpool1d refuses an output_size that holds only the length.

Severity: refused
Class: trivial
Line: paddle.nn.functional.max_unpool1d(Tensor([1, 1, 2],"float32"), Tensor([1, 1, 2],"int32"), 2, output_size=list[5,])
Raises: invalid output_size
Source: output_size has the same documentation as in max_unpool2d and max_unpool3d, which take the spatial sizes alone.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

indices = paddle.to_tensor([[[0, 2]]], dtype="int32")
np.testing.assert_array_equal(F.max_unpool1d(paddle.ones([1, 1, 2]), indices, 2, output_size=[5]), [[[1, 0, 1, 0, 0]]])
