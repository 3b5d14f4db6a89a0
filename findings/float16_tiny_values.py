"""Conversion to float16 turns numbers between about 1e-27 and 1e-23 into ones of up to 1e-4.

Severity: wrong
Line: paddle.cast(Tensor([2],"float32",values=[4e-24,1.0]), "float16", )
Line: paddle.erf(Tensor([1],"float16",values=[7.5]), )
Source: they lie far under the least float16, 6e-8, so IEEE 754 rounds them to 0, as it does their neighbours on both
    sides. Kernels that compute in float32 and store float16 show it too, such as the gradient of erf at 7.5.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.to_tensor([4e-24]).cast("float16"), [0])
