"""To merge equal expressions, to_static takes time that doubles with each step which uses a value twice.

Severity: refused
Line: paddle.nn.Transformer(d_model=8, nhead=2, num_encoder_layers=3, num_decoder_layers=1, dim_feedforward=127, dropout=0.0, attn_dropout=0.0, bias_attr=False)(Tensor([2, 15, 8],"float32"), Tensor([2, 1, 8],"float32"), src_mask=Tensor([2, 1, 1, 15],"bool"))
Options: --subject paddle-prim --timeout 10
Source: the graph grows only in proportion to the steps. A small decomposed Transformer does not compile in two minutes.
"""

import time

import paddle


def seconds(steps):
    def chain(x):
        for _ in range(steps):
            x = x * x.tanh()
        return x

    def twice(x):
        return chain(x) + chain(x)

    began = time.process_time()
    paddle.jit.to_static(twice, full_graph=True, backend=None)(paddle.ones([1]))
    return time.process_time() - began


seconds(1)
growth = seconds(18) / seconds(9)
assert growth < 8, f"twice the steps take {growth:.0f} times as long"
