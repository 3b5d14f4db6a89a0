"""box_coder aborts the process if its boxes have different dtypes.

Severity: invalid-crash
Line: paddle.vision.ops.box_coder(Tensor([7, 4],"float32"), Tensor([7, 4],"float64"), Tensor([5, 7, 4],"float64"), "decode_center_size")
Source: other operators raise on tensors of different dtypes.
"""

import paddle

variances, targets = paddle.ones([7, 4], "float64"), paddle.ones([5, 7, 4], "float64")
try:
    paddle.vision.ops.box_coder(paddle.ones([7, 4], "float32"), variances, targets, "decode_center_size")
except Exception as error:
    print("refused:", error)
else:
    raise AssertionError("the call was not refused")
