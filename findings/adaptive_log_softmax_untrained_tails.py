"""The weights of the clusters of AdaptiveLogSoftmaxWithLoss are none of its parameters: they are not trained or saved.

Severity: wrong
Line: none, since a line's layer gets its tensors whether it lists them or not.
Source: the weights are documented as learnable, and optimizers and checkpoints get them from parameters() and
    state_dict().
"""

import paddle

layer = paddle.nn.AdaptiveLogSoftmaxWithLoss(8, 6, cutoffs=[2])
assert len(layer.parameters()) == 3, f"the head and two matrices for the cluster, not {list(layer.state_dict())}"
