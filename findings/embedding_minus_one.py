"""embedding takes the id -1, and returns the memory that lies before the table.

Severity: not-refused
Line: paddle.nn.functional.embedding(Tensor([1],"int64",values=[-1]), Tensor([3, 2],"float32",stop_gradient=True))
Source: an id below 0 is documented to raise. The operator also uses -1 for "no padding_idx", and skips its check.
"""

import paddle

table = paddle.arange(6.0).reshape([6, 1])[2:5]
try:
    row = paddle.nn.functional.embedding(paddle.to_tensor([-1]), table)
except (ValueError, IndexError):
    pass
else:
    raise AssertionError(f"the id -1 gave {row.item()}, and the table holds 2, 3 and 4")
