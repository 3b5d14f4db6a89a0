"""A view as a dtype of another width rescales the offset, which is in bytes, and shows other memory.

Severity: wrong
Line: paddle.view(Tensor([4],"int32",offset=4), "int64")
Source: the view is documented to have the same data as x.
"""

import numpy as np
import paddle

x = np.arange(8, dtype="int32")
np.testing.assert_array_equal(paddle.to_tensor(x)[4:].view("int64"), x[4:].view("int64"))
