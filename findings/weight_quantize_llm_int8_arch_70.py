"""weight_quantize corrupts the heap for llm.int8 with arch=70.

Severity: crash
Line: paddle.nn.quant.weight_quantize(Tensor([192, 32],"float16"), "llm.int8", 70)
Source: both the format and the architecture are documented, and the result is documented to have the transposed shape
    of x.
"""

import numpy as np
import paddle

for _ in range(100):
    levels, _ = paddle.nn.quant.weight_quantize(paddle.ones([192, 32], "float16"), "llm.int8", 70)
    np.testing.assert_array_equal(levels, np.full([32, 192], 127))
