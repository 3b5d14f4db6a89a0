"""shuffle_batch takes a 0-D tensor, and goes outside its buffers.

Severity: invalid-crash
Class: trivial
Line: paddle.incubate.layers.shuffle_batch(Tensor([],"float32"))
Source: it is documented to shuffle rows, and a number has none.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle.incubate.layers.shuffle_batch(paddle.ones([]))
