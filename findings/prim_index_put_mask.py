"""Decomposed, the backward pass of index_put refuses a mask.

Severity: refused
Line: paddle.index_put(Tensor([3],"float64"), list[Tensor([3],"bool"),], Tensor([],"float64"))
Options: --subject paddle-prim
Raises: Index holds the wrong type
Source: the indices are documented to take bool, and do so without the decomposition.
"""

import numpy as np
import paddle


def function(x, mask, value):
    return paddle.index_put(x, [mask], value)


paddle.base.core._set_prim_all_enabled(True)
x, value = (paddle.to_tensor(each, stop_gradient=False) for each in ([1.0, 2.0], 3.0))
paddle.jit.to_static(function, full_graph=True, backend=None)(
    x, paddle.to_tensor([True, False]), value
).sum().backward()
np.testing.assert_array_equal(x.grad, [0, 1])
