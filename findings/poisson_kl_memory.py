"""The divergence of two Poisson distributions needs memory in proportion to the larger rate.

Severity: refused
Class: trivial
Line: none, since the rate that exhausts the memory depends on the limit.
Source: the documented sum equals a * log(a / b) + b - a for the rates a and b. Paddle lists its terms up to the larger
    rate, in several tensors of 8 GB each for a rate of 1e9.
"""

import resource

import paddle


def peak_kilobytes_after(rate):
    first, second = (paddle.distribution.Poisson(paddle.to_tensor([each], "float64")) for each in (1.0, rate))
    first.kl_divergence(second)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


before = peak_kilobytes_after(2.0)
grown = peak_kilobytes_after(4e6) - before
assert grown < 30_000, f"one divergence took {grown} kB"
