"""tolist of a bfloat16 tensor gives the bit patterns, as integers.

Severity: wrong
Line: paddle.Tensor.tolist(Tensor([],"bfloat16"))
Source: the list is documented to hold the values of the tensor, and item() gives them.
"""

import paddle

assert paddle.ones([], "bfloat16").tolist() == 1.0
