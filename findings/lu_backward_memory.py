"""The backward pass of lu needs memory in the square of the rows: 160 GB for 200,000 by 3.

Severity: refused
Class: trivial
Line: paddle.linalg.lu(Tensor([200000, 3],"float32"))
Source: no factor of a tall matrix is larger than the matrix.
"""

import resource

import paddle


def peak_mib(rows):
    x = paddle.rand([rows, 3])
    x.stop_gradient = False
    paddle.linalg.lu(x)[0].sum().backward()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


before = peak_mib(100)
growth = peak_mib(4000) - before
assert growth < 30, f"a matrix of 48 kB takes {growth:.0f} MiB"
