"""For an integer dtype, arange cuts off the fraction of the end first.

Severity: wrong
Class: convention
Line: paddle.arange(0, 3.5, 1, "int32")
Source: the values are documented to fill [start, end), and 3 lies in it. Casting the arguments to the dtype is
    defensible.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.arange(0, 3.5, 1, "int32"), np.arange(0, 3.5, 1, "int32"))
