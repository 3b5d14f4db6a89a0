"""A tensor that holds a negative number is false.

Severity: wrong
Line: paddle.Tensor.__bool__(Tensor([1],"int32"))
Source: in Python, NumPy and Paddle's own cast to bool, every number but zero is true. The code computes x > 0. The line
    fails only where its one value is drawn negative.
"""

import paddle

assert bool(paddle.to_tensor(-1)), "-1 is false"
