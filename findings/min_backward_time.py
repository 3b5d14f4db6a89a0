"""The backward pass of min, max and amin takes time in the square of a row's length, so a long row gets no answer.

Severity: refused
Line: paddle.min(Tensor([400000],"float32"))
Options: --timeout 10
Source: the work is one comparison an element.
"""

import time
import timeit

import numpy as np
import paddle


def seconds(length):
    x = paddle.to_tensor(np.arange(length, dtype="float32"), stop_gradient=False)
    return min(timeit.repeat(lambda: paddle.min(x).backward(), timer=time.process_time, number=1, repeat=2))


growth = seconds(8000) / seconds(500)
assert growth < 48, f"16 times the length takes {growth:.0f} times as long"
