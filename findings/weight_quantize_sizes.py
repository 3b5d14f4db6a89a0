"""weight_quantize refuses columns that are no multiple of 16.

Severity: refused
Class: trivial
Line: paddle.nn.quant.weight_quantize(Tensor([64, 8],"float16"), arch=80, )
Source: the documentation puts no limit on the shape of x.
"""

import paddle

_, scale = paddle.nn.quant.weight_quantize(paddle.ones([64, 8], "float16"), arch=80)
assert list(scale.shape) == [8], scale.shape
