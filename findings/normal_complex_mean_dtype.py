"""normal widens a complex64 mean to complex128 beside a float64 std.

Severity: wrong
Class: trivial
Line: paddle.normal(Tensor([4],"complex64"), Tensor([4],"float64"))
Source: the result is documented to have the dtype of a tensor mean, as it does for a float32 one.
"""

import paddle

assert paddle.normal(paddle.ones([4], "complex64"), paddle.ones([4], "float64")).dtype == paddle.complex64
