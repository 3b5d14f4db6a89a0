"""log_softmax takes time in the square of a row's length, so long rows get no answer.

Severity: refused
Line: paddle.nn.functional.log_softmax(Tensor([16, 400000],"float32"))
Options: --timeout 10
Source: the work is that of softmax, which grows with the length.
"""

import time
import timeit

import paddle
import paddle.nn.functional as F


def seconds(length):
    x = paddle.ones([2, length])
    return min(timeit.repeat(lambda: F.log_softmax(x), timer=time.process_time, number=1, repeat=2))


growth = seconds(32_000) / seconds(2000)
assert growth < 48, f"16 times the length takes {growth:.0f} times as long"
