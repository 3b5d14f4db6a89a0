"""viterbi_decode segfaults on an empty batch.

Severity: crash
Class: trivial
Line: paddle.text.viterbi_decode(Tensor([0, 3, 2],"float32"), Tensor([2, 2],"float32"), Tensor([0],"int64"), )
Source: scores is documented to have the shape [batch_size].
"""

import paddle

scores, _ = paddle.text.viterbi_decode(paddle.ones([0, 3, 2]), paddle.ones([2, 2]), paddle.ones([0], "int64"))
assert list(scores.shape) == [0], scores.shape
