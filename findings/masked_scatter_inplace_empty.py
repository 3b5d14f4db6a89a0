"""masked_scatter_ raises for an empty tensor, which masked_scatter takes.

Severity: refused
Class: trivial
Line: paddle.masked_scatter_(Tensor([0],"float32"), Tensor([0],"bool"), Tensor([2],"float32"))
Raises: starting index -1
Source: it is documented as the in-place version of masked_scatter.
"""

import paddle

assert list(paddle.masked_scatter_(paddle.ones([0]), paddle.ones([0], "bool"), paddle.ones([2])).shape) == [0]
