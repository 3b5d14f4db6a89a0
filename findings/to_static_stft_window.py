"""Under to_static, stft refuses a window.

Severity: refused
Line: paddle.signal.stft(Tensor([100],"float32"), 16, window=Tensor([16],"float32"))
Options: --subject paddle-static
Raises: has no len()
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def transform(x, window):
    return paddle.signal.stft(x, 16, window=window)


x, window = paddle.arange(100.0).sin(), paddle.ones([16])
static = paddle.jit.to_static(transform, full_graph=True, backend=None)
np.testing.assert_allclose(static(x, window), transform(x, window), atol=1e-4)
