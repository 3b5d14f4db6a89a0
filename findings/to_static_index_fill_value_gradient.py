"""Under to_static, index_fill gives a tensor value no gradient.

Severity: wrong
Line: paddle.index_fill(Tensor([3],"float32"), Tensor([1],"int64"), 0, Tensor([],"float32"))
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. Eager mode gives the gradient.
"""

import paddle


def filled(x, value):
    return paddle.index_fill(x, paddle.to_tensor([1]), 0, value)


x, value = (paddle.to_tensor(each, stop_gradient=False) for each in ([1.0, 2.0], 3.0))
paddle.jit.to_static(filled, full_graph=True, backend=None)(x, value).sum().backward()
assert value.grad is not None and value.grad.item() == 1
