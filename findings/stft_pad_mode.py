"""stft refuses the padding modes replicate and circular.

Severity: refused
Class: trivial
Line: none, because a refusal is excused for a word that the docstring itself does not hold.
Source: the documentation refers to nn.functional.pad for all the options.
"""

import numpy as np
import paddle

out = paddle.signal.stft(paddle.ones([2, 32]), 8, pad_mode="replicate")
np.testing.assert_allclose(out.numpy()[:, 0], 8)
