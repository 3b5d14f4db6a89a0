"""metric.accuracy turns counters of int64 into int32.

Severity: wrong
Class: trivial
Line: paddle.metric.accuracy(Tensor([5, 6],"float32"), Tensor([5, 1],"int64"), correct=Tensor([],"int64"), )
Source: correct and total are documented as int64 or int32, and writing to a tensor keeps its dtype.
"""

import paddle

correct = paddle.zeros([], "int64")
paddle.metric.accuracy(paddle.to_tensor([[0.1, 0.9]]), paddle.to_tensor([[1]]), correct=correct)
assert correct.dtype == paddle.int64, correct.dtype
