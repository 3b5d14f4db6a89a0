"""pixel_shuffle takes a negative factor, and corrupts the heap or aborts.

Severity: invalid-crash
Class: trivial
Line: paddle.nn.functional.pixel_shuffle(Tensor([2, 4, 4, 9],"float32"), -3, "NHWC")
Source: the factor is documented to increase the resolution, and pixel_unshuffle refuses a negative one.
"""

import paddle
import paddle.nn.functional as F

x = paddle.ones([2, 4, 4, 9])
try:
    F.pixel_shuffle(x, -3, "NHWC")
except Exception as error:
    print("refused:", error)
else:
    raise AssertionError("the call was not refused")
