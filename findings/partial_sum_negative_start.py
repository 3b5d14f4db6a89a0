"""partial_sum does not check a negative start_index, and goes outside its buffers.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.partial_sum(list[Tensor([1, 1],"float32"),], -100000000, -1)
Source: start_index is a column of the inputs, and partial_concat refuses one that is out of range.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, AssertionError)):
    paddle._C_ops.partial_sum([paddle.ones([1, 1])], -100_000_000, -1)
