"""istft fails for an odd n_fft with half a spectrum.

Severity: refused
Line: paddle.signal.istft(Tensor([5, 6],"complex64"), 9, )
Source: it is documented as the inverse of stft, which takes any n_fft. It inverts each frame to an even length.
"""

import numpy as np
import paddle

x = paddle.arange(32, dtype="float32")
out = paddle.signal.istft(paddle.signal.stft(x, 9), 9, length=32)
np.testing.assert_allclose(out, x, atol=1e-4)
