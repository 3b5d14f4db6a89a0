"""to_static merges two equal expressions, though increment has changed their operand between them.

Severity: wrong
Line: x = Tensor([1],"float32"); paddle.neg(x); paddle.increment(x); paddle.neg(x)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. With x * 3 as the second, the write shows.
"""

import paddle


def before_and_after(x):
    before = x * 2
    paddle.increment(x)
    return before, x * 2


assert [
    each.item() for each in paddle.jit.to_static(before_and_after, full_graph=True, backend=None)(paddle.ones([1]))
] == [2, 4]
