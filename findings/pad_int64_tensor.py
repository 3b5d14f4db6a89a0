"""pad refuses paddings in an int64 tensor, the dtype that to_tensor gives to integers.

Severity: refused
Line: paddle.nn.functional.pad(Tensor([3, 4, 5],"float32"), Tensor([2],"int64"))
Raises: isn't consistent
Source: pad is documented as a tensor "with data type int", and int64 is taken for a 5-D input.
"""

import paddle
import paddle.nn.functional as F

assert F.pad(paddle.ones([1, 1, 1, 1, 2]), paddle.to_tensor([1, 1, 0, 0, 0, 0])).shape == [1, 1, 1, 1, 4]
assert F.pad(paddle.ones([1, 1, 2]), paddle.to_tensor([1, 1])).shape == [1, 1, 4]
