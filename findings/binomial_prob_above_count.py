"""Binomial gives the probability 1 to more successes than there are trials.

Severity: wrong
Line: paddle.distribution.Binomial(3, 0.5).prob(Tensor([1],"int64",values=[5]))
Source: the distribution is documented on 0 to total_count, so all else has the probability 0. log_prob replaces -inf by
-eps.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.distribution.Binomial(3, 0.5).prob(paddle.to_tensor([5.0])), [0], atol=1e-6)
