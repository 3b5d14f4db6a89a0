"""stft refuses the padding modes replicate and circular.

Severity: refused
Class: trivial
Line: paddle.signal.stft(Tensor([2, 32],"float32"), 8, pad_mode="replicate", )
Source: the documentation refers to nn.functional.pad for all the options.
"""

import numpy as np
import paddle

out = paddle.signal.stft(paddle.ones([2, 32]), 8, pad_mode="replicate")
np.testing.assert_allclose(out.numpy()[:, 0], 8)
