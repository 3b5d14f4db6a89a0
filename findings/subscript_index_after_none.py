"""After None in a subscript, a list, tensor or mask applies to the wrong axis, and reads or writes outside the tensor.

Severity: crash
Line: paddle.Tensor.__getitem__(Tensor([2, 4],"float32"), tuple(None,slice(None,None,None),list[0,1,],))
Line: paddle.Tensor.__setitem__(Tensor([2, 4],"float32"), tuple(None,list[0,],), 1.0)
Line: paddle.Tensor.__getitem__(Tensor([2],"float32"), tuple(None,Tensor([2],"bool"),))
Source: Paddle's indexing follows NumPy's, where None takes up no axis of the tensor.
"""

import numpy as np
import paddle

x = np.arange(8).reshape(2, 4)
np.testing.assert_array_equal(paddle.to_tensor(x)[None, :, [0, 1]], x[None, :, [0, 1]])
