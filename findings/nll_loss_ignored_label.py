"""nll_loss writes past the end of a reduced loss for each ignored label.

Severity: crash
Line: paddle.nn.functional.nll_loss(Tensor([6, 3, 4, 4],"float32"), Tensor([6, 4, 4],"int64"), ignore_index=1)
Source: a label that equals ignore_index is documented to add nothing.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

# There are enough labels for the writes to leave the heap.
label = paddle.full([8, 512, 512], -100, "int64")
np.testing.assert_array_equal(F.nll_loss(paddle.ones([8, 1, 512, 512]), label, reduction="sum"), 0)
