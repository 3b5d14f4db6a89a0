"""The variance of StudentT passes no gradient to df.

Severity: wrong
Class: trivial
Line: none, because the backward pass of a line first meets the crash of broadcast_tensors_unused_output.py.
Source: the variance is scale**2 * df / (df - 2), whose derivative by df at 4 is -0.5.
"""

import numpy as np
import paddle

df, loc, scale = (paddle.to_tensor([each], stop_gradient=False) for each in (4.0, 0.0, 1.0))
t = paddle.distribution.StudentT(df, loc, scale)
# The other terms use every parameter, which keeps clear of broadcast_tensors_unused_output.py.
(t.variance + 0 * t.log_prob(paddle.ones([1]))).backward()
np.testing.assert_allclose(df.grad, [-0.5], rtol=1e-5)
