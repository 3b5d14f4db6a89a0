"""gcd hangs if y holds the smallest integer, whose absolute value overflows.

Severity: refused
Class: trivial
Line: paddle.gcd(Tensor([1],"int64",values=[5]), Tensor([1],"int64",values=[-9223372036854775808]))
Options: --timeout 5
Source: the result fits in the dtype, and NumPy gives it.
"""

import signal

import paddle


def give_up(*_):
    raise AssertionError("no result after 3 seconds")


signal.signal(signal.SIGALRM, give_up)
signal.alarm(3)
assert paddle.gcd(paddle.to_tensor([5]), paddle.to_tensor([-(2**63)])).item() == 1
