"""The backward pass of cumprod takes time in the cube of a row's length: seconds for 2,000 elements.

Severity: refused
Line: paddle.cumprod(Tensor([20000],"float32"), 0, )
Options: --timeout 10
Source: two scans of the row give the gradient, with zeros too.
"""

import time
import timeit

import paddle


def seconds(length):
    x = paddle.ones([length])
    x.stop_gradient = False
    return min(timeit.repeat(lambda: paddle.cumprod(x, 0).backward(), timer=time.process_time, number=1, repeat=2))


growth = seconds(800) / seconds(100)
assert growth < 32, f"8 times the length takes {growth:.0f} times as long"
