"""IndependentTransform counts the scale of an AffineTransform once, however many elements it is broadcast to.

Severity: wrong
Line: paddle.distribution.TransformedDistribution(paddle.distribution.Normal(Tensor([3],"float64"), Tensor([3],"float64")), list[paddle.distribution.IndependentTransform(paddle.distribution.AffineTransform(Tensor([1],"float64"), Tensor([1],"float64")), 1),]).log_prob(Tensor([3],"float64"))
Source: the documentation says that it sums over the event's axes. To double three numbers has the determinant 8.
"""

import numpy as np
import paddle
from paddle.distribution import AffineTransform, IndependentTransform

double = IndependentTransform(AffineTransform(paddle.zeros([1]), paddle.full([1], 2.0)), 1)
np.testing.assert_allclose(double.forward_log_det_jacobian(paddle.ones([3])), np.log(8), rtol=1e-5)
