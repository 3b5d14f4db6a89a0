"""TripletMarginWithDistanceLoss ignores its distance_function, and always takes the Euclidean distance.

Severity: wrong
Line: paddle.nn.TripletMarginWithDistanceLoss(paddle.nn.PairwiseDistance(1.0))(Tensor([9, 4],"float32"), Tensor([9, 4],"float32"), Tensor([9, 4],"float32"))
Source: the function is documented to give the distance, and triplet_margin_with_distance_loss uses it. In the 1-norm,
    the distances here are 7 and 1, and the margin is 1.
"""

import numpy as np
import paddle

loss = paddle.nn.TripletMarginWithDistanceLoss(distance_function=lambda x, y: (x - y).abs().sum(-1))
anchor, positive, negative = paddle.to_tensor([[[0.0, 0.0]], [[3.0, 4.0]], [[1.0, 0.0]]])
np.testing.assert_allclose(loss(anchor, positive, negative), 7 - 1 + 1, rtol=1e-5)
