"""MultiHeadAttention gives an empty batch a length of 0 too, so the transformer layers raise on it.

Severity: wrong
Class: trivial
Line: paddle.nn.MultiHeadAttention(4, 2)(Tensor([0, 3, 4],"float32"))
Source: the output is documented to have the shape of the query. The layer reshapes with zeros that are meant to copy
    sizes, and for an empty tensor, reshape takes them as they are.
"""

import paddle

out = paddle.nn.MultiHeadAttention(4, 2)(paddle.ones([0, 3, 4]))
assert out.shape == [0, 3, 4], out.shape
