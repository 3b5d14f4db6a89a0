"""histogram counts an empty input in floats.

Severity: wrong
Class: trivial
Line: paddle.histogram(Tensor([0],"float32"), 3)
Source: the counts are int64 for any other input.
"""

import paddle

assert paddle.histogram(paddle.zeros([0]), 3).dtype == paddle.int64
