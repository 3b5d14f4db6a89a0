"""The optimizers' operators segfault with multi_precision and no master copy.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.sgd_(Tensor([9],"float32"), Tensor([],"float32"), Tensor([9],"float32"), None, True, )
Source: momentum_ refuses the same call; sgd_, adadelta_, asgd_, lamb_ and rprop_ do not.
"""

import paddle

try:
    paddle._C_ops.sgd_(paddle.ones([9]), paddle.ones([]), paddle.ones([9]), None, True)
except (ValueError, IndexError, RuntimeError, AssertionError):
    pass
else:
    raise AssertionError("the call was not refused")
