"""With include_self=False, amax and amin of put_along_axis halve the gradient of a value that equals the old element.

Severity: wrong
Line: paddle.put_along_axis(Tensor([1],"float32",values=[2.5]), Tensor([1],"int64"), Tensor([1],"float32",values=[2.5]), 0, "amax", include_self=False)
Source: the old element is documented to take no part, so the result is the value itself and there is no tie. Torch
    has the same fault.
"""

import numpy as np
import paddle

old, values = paddle.to_tensor([2.5], stop_gradient=False), paddle.to_tensor([2.5], stop_gradient=False)
paddle.put_along_axis(old, paddle.to_tensor([0]), values, 0, "amax", include_self=False).sum().backward()
np.testing.assert_array_equal(values.grad, [1])
