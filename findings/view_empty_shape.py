"""view and view_as refuse to give an empty tensor any shape, even its own.

Severity: refused
Class: trivial
Line: paddle.view_as(Tensor([0, 3],"float32"), Tensor([0, 3],"float32"))
Raises: cannot reshape tensor of 0 elements
Source: view_as is documented to give x the shape of the other tensor, which has as many elements.
"""

import paddle

assert list(paddle.view_as(paddle.ones([0, 3]), paddle.ones([0, 3])).shape) == [0, 3]
