"""fftshift and ifftshift raise if a tuple of axes holds -1.

Severity: refused
Line: paddle.fft.fftshift(Tensor([3, 4],"float32"), tuple(-2,-1,), )
Source: they take -1 alone, and -2 in a tuple. (-2, -1) is the default of fft2, and NumPy and Torch take it.
"""

import numpy as np
import paddle

x = np.arange(12, dtype="float32").reshape(3, 4)
np.testing.assert_array_equal(paddle.fft.fftshift(paddle.to_tensor(x), (-2, -1)), np.fft.fftshift(x, (-2, -1)))
np.testing.assert_array_equal(paddle.fft.ifftshift(paddle.to_tensor(x), (-2, -1)), np.fft.ifftshift(x, (-2, -1)))
