"""Under to_static, a number that is added to a float64 tensor or multiplies it is rounded to float32.

Severity: precision
Line: paddle.Tensor.__mul__(Tensor([4],"float64"), 0.1)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. Eager mode keeps all the digits.
"""

import paddle


def tenth(x):
    return x * 0.1


assert paddle.jit.to_static(tenth, full_graph=True, backend=None)(paddle.ones([1], "float64")).item() == 0.1
