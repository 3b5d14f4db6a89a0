"""bitwise_and and bitwise_not leave out as it was.

Severity: wrong
Line: paddle.bitwise_not(Tensor([5],"int64"), out=Tensor([5],"int64"))
Line: paddle.bitwise_and(Tensor([5],"int64"), Tensor([5],"int64"), out=Tensor([5],"int64"))
Source: out is documented to hold the result.
"""

import paddle

out = paddle.zeros([1], "int64")
paddle.bitwise_not(paddle.to_tensor([5]), out=out)
assert out.item() == -6
