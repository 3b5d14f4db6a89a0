"""With a beta that is a tensor, Adam, AdamW and Lamb correct the bias for the default beta.

Severity: wrong
Line: paddle.optimizer.Adam(beta1=Tensor([],"float32"), parameters=[Tensor([4],"float32")])
Line: paddle.optimizer.AdamW(beta1=Tensor([],"float32"), parameters=[Tensor([4],"float32")])
Line: paddle.optimizer.Lamb(beta2=Tensor([],"float32"), parameters=[Tensor([4],"float32")])
Source: the betas are documented as floats or tensors. By the documented rule, the first step is as long as the learning
    rate.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
weight.sum().backward()
paddle.optimizer.Adam(0.1, beta1=paddle.to_tensor(0.5), parameters=[weight]).step()
np.testing.assert_allclose(weight.numpy(), [-0.1], rtol=1e-4)
