"""Puts stand-ins in the place of Paddle's operators, and checks what the catalog says of them.

An operator that has only a GPU kernel is replaced by plain Paddle operators, which must pass. One that is judged
by its properties is replaced by a wrong answer, which must not.
"""

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core.options import Options
from apitest.executor.checker import Checker

FUSED = "incubate.nn.functional."


def f(*shape):
    return f'Tensor({list(shape)},"float32")'


def i(*shape):
    return f'Tensor({list(shape)},"int32")'


@pytest.fixture
def judge(monkeypatch):
    def run(api, stand_in, arguments):
        monkeypatch.setattr(f"paddle.{api}", stand_in)
        call = parse(f"paddle.{api}({', '.join(map(str, arguments))})")
        return Checker(Options(), "cpu", lambda stage: None).run(call, case_id(call))

    return run


def norm(x, scale=None, bias=None):
    return F.layer_norm(x, x.shape[-1], scale, bias)


def attention(q, k, v, seen):
    """Heads first. `seen` is a NumPy array."""
    bias = paddle.to_tensor(np.where(seen, 0, -1e9).astype("float32"))
    q, k, v = (each.transpose([0, 2, 1, 3]) for each in (q, k, v))
    return F.scaled_dot_product_attention(q, k, v, bias).transpose([0, 2, 1, 3])


def flashmask(q, k, v, bounds):
    seen = np.ones((1, 1, 9, 9), bool)
    for column, (start, end, upper_start, upper_end) in enumerate(bounds.numpy()[0, 0]):
        seen[..., start:end, column] = seen[..., upper_start:upper_end, column] = False
    return attention(*(each.transpose([0, 2, 1, 3]) for each in (q, k, v)), seen).transpose([0, 2, 1, 3])


def sparse_attention(q, k, v, offsets, columns):
    seen = np.zeros((1, 2, 6, 6), bool)
    for head, row in np.ndindex(2, 6):
        start, end = offsets.numpy()[0, head, row : row + 2]
        seen[0, head, row, columns.numpy()[0, head, start:end]] = True
    return attention(q, k, v, seen)


def csr_attention(q, k, v, mask):
    return attention(q, k, v, mask.to_dense().numpy()[None] != 0)


def variable_length(q, k, v, _lengths, key_lengths):
    return attention(q, k, v, np.arange(6) < key_lengths.numpy().reshape(2, 1, 1, 1))


def multi_head(x, qkv, linear, training):
    q, k, v = paddle.einsum("ble,thde->tbhld", x, qkv).unbind()
    return norm(x + attention(q, k, v, np.ones((1, 1), bool)).transpose([0, 2, 1, 3]).flatten(2) @ linear)


def feedforward(x, first, second, first_bias, second_bias, training):
    return norm(x + F.linear(F.relu(F.linear(x, first, first_bias)), second, second_bias))


def rotary(q):
    angle = paddle.outer(paddle.arange(5.0), 10000.0 ** (-paddle.arange(4.0) / 4)).reshape([1, 5, 1, 4])
    turned = paddle.as_complex(q.reshape([2, 5, 3, 4, 2])) * paddle.complex(angle.cos(), angle.sin())
    return paddle.as_real(turned).flatten(3), None, None


def rotary_halves(q, _k, _v, sin, cos, positions, _adjacent):
    front, back = q.chunk(2, -1)
    sin, cos = (table[positions].unsqueeze(2) for table in (sin, cos))
    return q * cos + paddle.concat([-back, front], -1) * sin, None, None


def layer_norm(x, scale, shift, _epsilon, alpha, _axis, bias, residual):
    total = x + bias + alpha * residual
    return norm(total, scale, shift), total, None, None


def rms_norm(x, scale, shift, epsilon):
    return x / (x.square().mean(-1, keepdim=True) + epsilon).sqrt() * scale + shift, None


def geglu(x, bias, act_method):
    gate, value = (x + bias).chunk(2, -1)
    return F.gelu(gate) * value


def pca(x, q, shrink=1):
    dense = x.to_dense()
    left, values, right = paddle.linalg.svd(dense - dense.mean(0))
    return left[:, :q], values[:q] * shrink, right[:q].T


def permute(states, _scale, routes, chances, experts, _counts, alignment, skew=0):
    tokens, weights, rows = [], [], np.full((len(states), experts), -1, "int32")
    for expert in range(experts):
        for token, slot in np.argwhere(routes.numpy() == expert):
            rows[token, expert] = len(tokens)
            tokens.append(token - skew)
            weights.append(chances.numpy()[token, slot])
        padding = [0] * (-len(tokens) % alignment)
        tokens, weights = tokens + padding, weights + padding
    return states[paddle.to_tensor(tokens)], paddle.to_tensor(rows), paddle.to_tensor(weights, "float32"), None


def unpermute(states, rows, routes, chances, tokens, _experts):
    total, weights = np.zeros((tokens, states.shape[1]), "float32"), np.zeros(routes.shape, "float32")
    for token, slot in np.argwhere(routes.numpy() >= 0):
        row = rows.numpy()[token, routes.numpy()[token, slot]]
        total[token] += states.numpy()[row]
        weights[token, slot] = chances.numpy()[row]
    return paddle.to_tensor(total), paddle.to_tensor(weights)


def stored_levels(weight, skew=0):
    """A format of its own, with the inputs in reverse."""
    return ((weight.astype("int32") + skew) % 256 - 128).T.flip(0).astype("float32")


def weight_only(x, weight, bias, scale, skew=0):
    return F.linear(x, stored_levels(weight, skew) * scale, bias)


def nucleus(x, ps, reach=1.0):
    scores, order = paddle.topk(x, x.shape[1])
    chosen = (scores.cumsum(1) < paddle.rand([len(x), 1]) * (ps * reach).unsqueeze(1)).sum(1, keepdim=True)
    return paddle.take_along_axis(scores, chosen, 1), paddle.take_along_axis(order, chosen, 1)


def accumulated(x, dout, dweight, dbias):
    return dweight + x.T @ dout, dbias + dout.sum(0)


PACKED = 'Tensor([6, 8],"int8")'
PERMUTED = (f(10, 4), None, i(10, 2), f(10, 2), 3, "list[7,2,9]", 4)
UNFUSED = [
    ("nn.functional.flashmask_attention", flashmask, (*[f(1, 9, 2, 8)] * 3, i(1, 1, 9, 4))),
    ("nn.functional.sparse_attention", sparse_attention, (*[f(1, 2, 6, 4)] * 3, i(1, 2, 7), i(1, 2, 20))),
    ("sparse.nn.functional.attention", csr_attention, (*[f(1, 2, 6, 4)] * 3, f(2, 6, 6))),
    (FUSED + "variable_length_memory_efficient_attention", variable_length, (*[f(2, 2, 6, 4)] * 3, i(2), i(2))),
    (FUSED + "fused_multi_head_attention", multi_head, (f(2, 3, 8), f(3, 2, 4, 8), f(8, 8), "training=False")),
    (FUSED + "fused_feedforward", feedforward, (f(2, 3, 8), f(8, 6), f(6, 8), f(6), f(8), "training=False")),
    (FUSED + "fused_rotary_position_embedding", rotary, (f(2, 5, 3, 8),)),
    (
        FUSED + "fused_rotary_position_embedding",
        rotary_halves,
        (f(2, 5, 3, 8), None, None, f(7, 8), f(7, 8), i(2, 5), False),
    ),
    (FUSED + "fused_layer_norm", layer_norm, (f(3, 8), f(8), f(8), 1e-5, 0.5, 1, f(8), f(3, 8))),
    (FUSED + "fused_rms_norm", rms_norm, (f(3, 8), f(8), f(8), 1e-5)),
    (FUSED + "fused_bias_act", geglu, (f(3, 8), f(8), 'act_method="geglu"')),
    (FUSED + "fused_linear", lambda x, w, b, _: F.linear(x, w.T, b), (f(2, 3, 7), f(5, 7), f(5), True)),
    (
        FUSED + "fused_bias_dropout_residual_layer_norm",
        lambda x, residual, bias, scale, shift, _: norm(residual + x + bias, scale, shift),
        (f(2, 3, 8), f(2, 3, 8), f(8), f(8), f(8), 0.0),
    ),
    (
        "incubate.softmax_mask_fuse_upper_triangle",
        lambda x: F.softmax(x + paddle.full([32, 32], -1e9).triu(1)),
        (f(1, 2, 32, 32),),
    ),
    ("nn.quant.weight_only_linear", weight_only, (f(3, 8), PACKED, f(6), f(6))),
    ("nn.quant.weight_dequantize", lambda x, scale: stored_levels(x) * scale, (PACKED, f(6))),
    ("tensor.top_p_sampling", nucleus, (f(5, 30), f(5))),
    ("_C_ops.fused_linear_param_grad_add", accumulated, (f(7, 3), f(7, 4), f(3, 4), f(4))),
    ("sparse.pca_lowrank", pca, (f(15, 7), 3)),
    ("nn.functional.moe_permute", permute, PERMUTED),
    ("nn.functional.moe_unpermute", unpermute, (f(24, 4), i(10, 3), i(10, 2), f(24), 10, 3)),
]


@pytest.mark.parametrize(("api", "stand_in", "arguments"), UNFUSED, ids=[each[0] for each in UNFUSED])
def test_a_reference_agrees_with_plain_paddle_operators(judge, api, stand_in, arguments):
    outcome = judge(api, stand_in, arguments)
    assert outcome.verdict == "pass", outcome.message


def first_neighbours(row, starts, nodes, size):
    parts = [row.numpy()[starts.numpy()[node] : starts.numpy()[node + 1]][:size] for node in nodes.numpy()]
    return paddle.to_tensor(np.concatenate(parts)), paddle.to_tensor([len(part) for part in parts], "int32")


def strangers(*arguments):
    neighbours, counts = first_neighbours(*arguments)
    return neighbours.flip(0), counts


def truncated(x, _algo, _arch):
    scale = x.astype("float32").abs().max(0) / 127
    return (x.astype("float32") / scale).T.astype("int8"), scale


def grey(x, _mode):
    return paddle.full([3, 24, 25], 128, "uint8")


WRONG = [
    ("geometric.sample_neighbors", first_neighbours, (i(200), i(11), i(10), 2), "too often"),
    ("geometric.sample_neighbors", strangers, (i(200), i(11), i(10), 2), "no neighbour"),
    (FUSED + "fused_dropout_add", lambda x, y, p: F.dropout(x, p + 0.03) + y, (f(9, 9), f(9, 9), 0.3), "too often"),
    (FUSED + "fused_dropout_add", lambda x, y, p: F.dropout(x, p) * 1.001 + y, (f(9, 9), f(9, 9), 0.3), "wrong values"),
    ("sparse.pca_lowrank", lambda x, q: pca(x, q, 0.999), (f(15, 7), 3), "between U and V"),
    ("nn.functional.moe_permute", lambda *args: permute(*args, skew=1), PERMUTED, "wrong token"),
    ("nn.quant.weight_quantize", truncated, ('Tensor([64, 64],"float16")', '"llm.int8"', 80), "nearest level"),
    ("nn.quant.weight_only_linear", lambda *args: weight_only(*args, 1), (f(3, 8), PACKED, f(6), f(6)), "those stored"),
    ("nn.quant.weight_dequantize", lambda x, scale: stored_levels(x) * scale.flip(0), (PACKED, f(6)), "wrong values"),
    ("tensor.top_p_sampling", lambda x, ps: nucleus(x, ps, 0.9), (f(5, 30), f(5)), "likeliest token"),
    ("tensor.top_p_sampling", lambda x, ps: nucleus(x, ps, 0.99 / ps), (f(50, 30), f(50)), "outside the nucleus"),
    ("vision.ops.decode_jpeg", grey, ('Tensor([6000],"uint8")', '"rgb"'), "another picture"),
]


@pytest.mark.parametrize(("api", "stand_in", "arguments", "fault"), WRONG, ids=[each[3] for each in WRONG])
def test_a_property_judge_fails_a_wrong_answer(judge, api, stand_in, arguments, fault):
    outcome = judge(api, stand_in, arguments)
    assert outcome.verdict == "mismatch", outcome.message
    assert fault in outcome.message
