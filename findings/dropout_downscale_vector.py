"""In evaluation, dropout with the mode downscale_in_infer refuses a tensor of fewer than two dimensions.

Severity: refused
Line: paddle.nn.functional.dropout(Tensor([5],"float32"), training=False, mode="downscale_in_infer")
Line: paddle.nn.Dropout(mode="downscale_in_infer")(Tensor([5],"float32"))
Raises: num_col_dims
Source: Dropout is documented for any number of dimensions, and takes the same tensor in training.
"""

import numpy as np
import paddle

dropout = paddle.nn.Dropout(0.25, mode="downscale_in_infer")
dropout.eval()
np.testing.assert_allclose(dropout(paddle.ones([2])), [0.75, 0.75])
