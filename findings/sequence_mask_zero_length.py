"""sequence_mask raises for a maxlen of 0.

Severity: refused
Class: trivial
Line: paddle.nn.functional.sequence_mask(Tensor([2],"int64"), 0)
Raises: The meta data must be valid
Source: the result is documented to have a last axis of maxlen.
"""

import paddle
import paddle.nn.functional as F

assert F.sequence_mask(paddle.to_tensor([0, 0]), 0).shape == [2, 0]
