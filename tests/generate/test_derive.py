"""`apitest derive`, and the sizes that it changes."""

import math

from hypothesis import given
from hypothesis import strategies as st

from apitest.cases.grammar import parse
from apitest.cases.model import Call, TensorSpec
from apitest.cases.printing import print_call
from apitest.generate.related_sizes import Sizes


def tensor(*shape, dtype="float32"):
    return f'Tensor({list(shape)},"{dtype}")'


def line(api, *arguments):
    return f"paddle.{api}({', '.join(map(str, arguments))}, )"


def of(api, lines):
    return {each for each in lines if each.startswith(f"paddle.{api}(")}


SOURCES = [
    line("matmul", tensor(2, 3), tensor(3, 5)),
    line("linalg.inv", tensor(4, 4)),
    line("broadcast_to", tensor(1, 3), "list[2,3,]"),
    line("zeros", "list[2,3,]"),
]


def test_zero_size_keeps_sizes_in_step_and_outlives_a_death_in_torch(site):
    (site.folder / "deadly.py").write_text(
        "import os, torch\ntan = torch.tan\ntorch.tan = lambda x: os.abort() if x.shape[0] == 0 else tan(x)\n"
    )
    refused = line("argmax", tensor(2, 3), 1)
    sources = [line("tan", tensor(2, 3)), *SOURCES, SOURCES[0], refused, "paddle.tan(Tensor([2", "a remark"]
    done = site("derive", "zero-size", "-", "--plugin", "deadly", stdin="\n".join(sources), code=0)
    lines = done.stdout.splitlines()
    assert len(set(lines)) == len(lines)
    assert of("tan", lines) == {line("tan", tensor(2, 0))}
    assert of("matmul", lines) == {
        line("matmul", tensor(0, 3), tensor(3, 5)),
        line("matmul", tensor(2, 0), tensor(0, 5)),
        line("matmul", tensor(2, 3), tensor(3, 0)),
    }
    assert of("linalg.inv", lines) == {line("linalg.inv", tensor(0, 0))}
    assert line("broadcast_to", tensor(1, 0), "list[2,0,]") in lines
    assert of("zeros", lines) == {line("zeros", "list[0,3,]"), line("zeros", "list[2,0,]")}
    assert of("argmax", lines) == {line("argmax", tensor(0, 3), 1)}
    assert "1 are refused" in done.stderr


def test_big_tensor_passes_the_threshold_with_sizes_in_step(site):
    more = [line("reshape", tensor(4, 6), "list[2,12,]"), line("diag", tensor(3)), line("nonzero", tensor(3))]
    lines = site("derive", "big-tensor", site.write(SOURCES + more), code=0).stdout.splitlines()
    assert line("matmul", tensor(2, 429496731), tensor(429496731, 5)) in lines
    assert of("linalg.inv", lines) == {line("linalg.inv", tensor(46344, 46344))}
    assert of("nonzero", lines) == {line("nonzero", tensor(2147483649))}
    assert not of("diag", lines), "its output would have 2^62 elements"
    reshapes = [parse(each).args for each in of("reshape", lines)]
    assert [x.numel == math.prod(shape) > 2**31 for x, shape in reshapes] == [True, True]


@given(st.lists(st.lists(st.integers(1, 5), max_size=3), min_size=1, max_size=3), st.integers(200, 2**40))
def test_the_factor_is_the_least_that_passes_the_threshold(shapes, elements):
    call = Call("paddle.add_n", ([TensorSpec(tuple(shape), "float32") for shape in shapes],), {})
    sizes = Sizes(call, [("inputs", False)])
    for group in (group for seed in sizes.seeds[:2] for group in sizes.groups(seed)[::3]):
        factor = sizes.factor_for(group, elements)
        under, over = (sizes.scaled(group, each) for each in (factor - 1, factor))
        assert max(x.numel for x in under.tensors()) <= elements < max(x.numel for x in over.tensors())
        assert parse(print_call(over)) == over


def test_a_strided_tensor_keeps_the_order_of_its_axes():
    sizes = Sizes(Call("paddle.tan", (TensorSpec((2, 3), "float32", strides=(1, 2)),), {}), [("x", False)])
    (stretched,) = sizes.scaled(frozenset(sizes.seeds[:1]), 10).args
    assert (stretched.shape, stretched.strides) == ((20, 3), (1, 20))
