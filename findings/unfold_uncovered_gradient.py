"""With windows that overlap, unfold never writes the gradient of the elements behind the last window.

Severity: wrong
Line: paddle.unfold(Tensor([11],"float32"), 0, 4, 2)
Source: the output does not depend on the last element.
"""

import numpy as np
import paddle

for _ in range(20):
    x = paddle.to_tensor(np.ones(11, "float32"), stop_gradient=False)
    loss = paddle.unfold(x, 0, 4, 2).sum()
    used = [paddle.full([11], 7.0) for _ in range(100)]
    del used  # The gradient gets memory that is not zero.
    loss.backward()
    assert x.grad[-1].item() == 0
