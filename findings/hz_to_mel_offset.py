"""hz_to_mel adds 1e-10 inside its logarithm, so float64 keeps only ten digits.

Severity: precision
Class: trivial
Line: paddle.audio.functional.hz_to_mel(Tensor([16],"float64"), )
Source: on Slaney's scale 6400 Hz is 42 mels, and mel_to_hz is exact.
"""

import numpy as np
import paddle

mels = paddle.audio.functional.hz_to_mel(paddle.to_tensor([6400.0], "float64"))
np.testing.assert_allclose(mels, 42, rtol=1e-13)
