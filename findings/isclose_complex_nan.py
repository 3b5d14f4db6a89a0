"""isclose finds any complex number close to NaN.

Severity: special
Class: trivial
Line: paddle.isclose(Tensor([16, 16],"complex64"), Tensor([16, 16],"complex64",values="some_nan"))
Source: the documented inequality is false for NaN, as Paddle has it for real numbers.
"""

import numpy as np
import paddle

assert not paddle.isclose(paddle.to_tensor([1 + 1j]), paddle.to_tensor([complex(np.nan, 0)])).item()
