"""ctc_loss does not check its labels, and segfaults on one that is far past the classes.

Severity: invalid-crash
Line: paddle.nn.functional.ctc_loss(Tensor([4, 1, 3],"float32"), Tensor([1, 1],"int32",values=[2000000000]), Tensor([1],"int64",values=[4]), Tensor([1],"int64",values=[1]))
Source: a label is one of the classes. cross_entropy and nll_loss raise for one that is not.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

labels = paddle.to_tensor([[2_000_000_000]], "int32")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    F.ctc_loss(paddle.ones([4, 1, 3]), labels, paddle.to_tensor([4]), paddle.to_tensor([1]))
