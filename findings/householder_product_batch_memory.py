"""householder_product loops over its batch in Python, and its graph takes about 100 kB for each small matrix.

Severity: refused
Class: trivial
Line: none, since the batch that exhausts the memory depends on the limit.
Source: batches are documented, and a matrix of 5 by 3 takes 60 bytes.
"""

import resource

import paddle


def peak_mib(batch):
    x = paddle.rand([batch, 5, 3])
    x.stop_gradient = False
    paddle.linalg.householder_product(x, paddle.ones([batch, 2]))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


before = peak_mib(2)
growth = peak_mib(1000) - before
assert growth < 30, f"a batch of 60 kB takes {growth:.0f} MiB"
