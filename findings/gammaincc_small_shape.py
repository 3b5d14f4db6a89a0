"""For a small x and a y below 1, gammaincc is 1 minus a series near 1, and so loses its digits.

Severity: precision
Class: trivial
Line: none, because the result is so small that a line takes the gap for the rounding of its inputs.
Source: by the documented integral it tends to x times the exponential integral of y, which is 0.55977 at 0.5.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.gammaincc(paddle.to_tensor([1e-8]), paddle.to_tensor([0.5])), [0.55977e-8], rtol=1e-3)
