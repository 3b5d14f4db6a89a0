"""arange adds its step up in float32, so a long range drifts: arange(0, 100000, 0.1) ends at 100,958.

Severity: precision
Line: paddle.arange(0, 100000, 0.1, dtype="float32")
Source: the values are documented to lie in [start, end).
"""

import paddle

last = float(paddle.arange(0, 100_000, 0.1, dtype="float32")[-1])
assert abs(last - 99_999.9) < 0.2, last
