"""weight_quantize writes outside its buffers when the rows do not fill its tiles.

Severity: crash
Line: paddle.nn.quant.weight_quantize(Tensor([1, 64],"float16"), arch=80, )
Source: the documentation puts no limit on the rows, and the kernel does not check them.
"""

import numpy as np
import paddle

for _ in range(100):
    _, scale = paddle.nn.quant.weight_quantize(paddle.ones([1, 64], "float16"), arch=80)
    np.testing.assert_allclose(scale, 1 / 127, rtol=1e-2)
