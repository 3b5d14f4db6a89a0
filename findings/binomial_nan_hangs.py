"""binomial, and so Binomial.sample, hangs if a probability is NaN.

Severity: invalid-crash
Line: paddle.binomial(Tensor([2],"int64",values=[30,3]), Tensor([2],"float32",values=[nan]), )
Options: --timeout 5
Source: a probability must lie in [0, 1], so the call should raise, or give NaN as Torch does.
"""

import contextlib
import signal

import paddle

signal.alarm(3)
with contextlib.suppress(Exception):
    paddle.binomial(paddle.to_tensor([30, 3]), paddle.full([2], float("nan")))
