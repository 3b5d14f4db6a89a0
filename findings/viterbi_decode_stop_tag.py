"""viterbi_decode scores the move out of the stop tag, not the move into it.

Severity: wrong
Line: paddle.text.viterbi_decode(Tensor([4, 6, 5],"float64"), Tensor([5, 5],"float64"), Tensor([4],"int64"), )
Source: the documentation makes the second to last column the stop tag; every other move goes from a row to a column.
"""

import numpy as np
import paddle

# Tags 0 and 1, then stop and start. Only the move from tag 1 to the stop earns anything.
moves = np.zeros((4, 4), "float32")
moves[1, 2] = 5
potentials = paddle.to_tensor([[[1.0, 0.0, -9.0, -9.0]]])
scores, paths = paddle.text.viterbi_decode(potentials, paddle.to_tensor(moves), paddle.to_tensor([1]))
assert (scores.item(), paths.item()) == (5, 1), (scores, paths)
