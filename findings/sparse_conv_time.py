"""Sparse convolution takes time in the square of the stored sites, so a point cloud of ordinary size gets no answer.

Severity: refused
Line: paddle.sparse.nn.functional.conv2d(Tensor([1, 400, 400, 1],"float32"), Tensor([3, 3, 1, 1],"float32"))
Options: --timeout 10
Source: the work is one product for each site and place in the kernel.
"""

import time
import timeit

import paddle


def seconds(rows):
    x, weight = paddle.ones([1, rows, 100, 1]).to_sparse_coo(3), paddle.ones([1, 1, 1, 1])
    convolve = paddle.sparse.nn.functional.conv2d
    return min(timeit.repeat(lambda: convolve(x, weight), timer=time.process_time, number=1, repeat=2))


growth = seconds(128) / seconds(8)
assert growth < 48, f"16 times the sites take {growth:.0f} times as long"
