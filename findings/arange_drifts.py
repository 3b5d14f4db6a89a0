"""arange adds up its steps, so a long float32 range drifts, and passes its end: 100,958 for an end of 100,000.

Severity: precision
Line: paddle.arange(0, 100000, 0.1, "float32")
Source: the values are documented to lie in [start, end). NumPy and Torch multiply the step.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.arange(0, 100_000, 0.1, "float32")[-1], 99_999.9, rtol=1e-5)
