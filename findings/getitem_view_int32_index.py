"""A view that is not contiguous refuses an int32 index beside another index.

Severity: refused
Line: paddle.nn.functional.multi_label_margin_loss(Tensor([2, 4],"float32",is_contiguous=False,strides=[5,1],offset=1), Tensor([2, 4],"int32",values=[0,1,2,3,1,0,-1,2]))
Raises: does not match the type of data
Source: a contiguous tensor takes the same indices, and multi_label_margin_loss, which indexes so, is documented for
    int32 labels.
"""

import numpy as np
import paddle

x = paddle.arange(6.0).reshape([2, 3])[:, 1:]
np.testing.assert_array_equal(x[paddle.to_tensor([0, 1]), paddle.to_tensor([1, 0], "int32")], [2, 4])
