"""pow of integers hangs if the exponent is a negative number.

Severity: invalid-crash
Line: paddle.pow(Tensor([4],"int32"), -5, )
Options: --timeout 5
Source: the power is no integer, so NumPy and Torch raise. With the exponent in a tensor, Paddle cuts off the fraction.
"""

import contextlib
import signal

import paddle

signal.alarm(3)
with contextlib.suppress(Exception):
    paddle.pow(paddle.to_tensor([2, 1, 3, 4], "int32"), -5)
