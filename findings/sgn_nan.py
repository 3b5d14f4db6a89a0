"""sgn turns a complex NaN into 0.

Severity: special
Class: trivial
Line: paddle.sgn(Tensor([9, 9],"complex64"))
Options: --inputs special
Source: the documentation gives 0 only at 0. The code mends 0 / 0 by replacing every NaN in the result.
"""

import numpy as np
import paddle

assert np.isnan(paddle.sgn(paddle.to_tensor([complex(np.nan, 1)])).item())
