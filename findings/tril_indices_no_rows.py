"""tril_indices gives indices into a matrix without rows.

Severity: wrong
Class: trivial
Line: paddle.tril_indices(0, 1, 1)
Source: it is documented to give the indices of a part of a row * col matrix, and this one has no elements.
"""

import paddle

assert list(paddle.tril_indices(0, 1, 1).shape) == [2, 0]
