"""With padding_idx, embedding does not check its ids, and segfaults on one far past the table or on an empty table.

Severity: invalid-crash
Line: paddle.nn.functional.embedding(Tensor([2],"int64"), Tensor([0, 4],"float32"), 3)
Source: no id is valid in an empty table, and the call raises without padding_idx.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    F.embedding(paddle.to_tensor([0]), paddle.ones([0, 4]), padding_idx=9)
