"""matmul takes int64 through float64.

Severity: precision
Class: trivial
Line: paddle.matmul(Tensor([1, 1],"int64",values=[9007199254740993]), Tensor([1, 1],"int64",values=[1]))
Source: the product fits in int64, and multiply gives it exactly.
"""

import paddle

product = paddle.matmul(paddle.to_tensor([[2**53 + 1]]), paddle.to_tensor([[1]]))
assert product.item() == 2**53 + 1, product.item()
