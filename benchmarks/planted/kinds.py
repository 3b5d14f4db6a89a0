"""The lines that each fault of `sitecustomize` applies to."""

from collections.abc import Callable
from dataclasses import dataclass

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import TensorSpec
from apitest.cases.printing import print_call

SPECIAL = ("--inputs", "special")
# Beside the elementwise ones, the APIs that add no terms of mixed sign.
NO_CANCELLING = ("softmax", "prod", "cumprod", "kron", "outer", "vander", "normalize", "glu", "swiglu", "prelu")


@dataclass(frozen=True)
class Kind:
    lines: Callable
    options: tuple = ()
    # If not None, the lines are new or have other options, and must first pass under this harmless change.
    control: str | None = None
    # Whether the reference has the fault too.
    shared: bool = False
    # What counts as caught, if not every failure does.
    verdicts: tuple = ()


def where(applies):
    def chosen(line):
        call = parse(line)
        entry = catalog.entry_for(call)
        # Any values are right for `empty`.
        return entry and not entry.shape_only and applies(entry, call)

    return lambda lines: [line for line in lines if chosen(line)]


def returns(applies=lambda entry, call: True):
    return where(lambda entry, call: not (entry.overwritten or entry.writes) and applies(entry, call))


def holds(call, *dtypes):
    tensors = call.tensors()
    return tensors and all(each.dtype in dtypes and each.numel for each in tensors)


def of_wide_floats(entry, call):
    return entry.elementwise and holds(call, "float32", "float64")


def only_moves(entry, call):
    selects = any(word in call.api for word in ("max", "min", "sort", "relu", "clip", "unique", "shrink"))
    return entry.exact and not (entry.judge or entry.elementwise or selects)


def with_out(lines):
    """Each call whose result may look like its first input, with such a tensor to write it to."""
    calls = [parse(line) for line in returns(lambda entry, call: entry.elementwise)(lines)]
    calls = [call for call in calls if call.args and type(call.args[0]) is TensorSpec and "out" not in call.kwargs]
    for call in calls:
        call.kwargs["out"] = call.args[0]
    return [*map(print_call, calls)]


def written(text, **parts):
    return lambda _: [f"paddle.{row.strip()}".format(**parts) for row in text.strip().splitlines()]


def half(*shape):
    return f'Tensor({list(shape)},"float16")'


LONG_SUMS = written(
    """
    sum({v})
    Tensor.sum({m}, axis=1)
    nansum({v})
    mean({v})
    Tensor.mean({m}, axis=1)
    nanmean({v})
    cumsum({v})
    dot({v}, {v})
    inner({v}, {v})
    vecdot({m}, {m})
    mv({m}, {v})
    matmul({m}, {t})
    mm({m}, {t})
    bmm({b}, {c})
    tensordot({m}, {t}, 1)
    nn.functional.linear({m}, {t})
    nn.functional.conv1d({b}, {b})
    nn.functional.avg_pool1d({b}, 4096)
    nn.functional.adaptive_avg_pool1d({b}, 1)
    trapezoid({v})
    """,
    v=half(4096),
    m=half(2, 4096),
    t=half(4096, 2),
    b=half(1, 2, 4096),
    c=half(1, 4096, 2),
)
# Calls whose result has the values of their first input, and is documented to be a new tensor.
COPIES = written(
    """
    clone({x})
    Tensor.clone({x})
    assign({x})
    tile({x}, list[1,1,])
    Tensor.tile({x}, list[1,1,])
    roll({x}, 0, 0)
    concat(list[{x},])
    hstack(list[{x},])
    vstack(list[{x},])
    add_n(list[{x},])
    repeat_interleave({x}, 1, 0)
    triu({x}, -9)
    tril({x}, 9)
    nan_to_num(Tensor([1],"float64"))
    clip({x})
    nn.functional.pad({x}, list[0,0,0,0,])
    index_select(Tensor([1, 4],"float32"), Tensor([1],"int64"))
    gather(Tensor([1, 4],"float32"), Tensor([1],"int64"))
    sort(Tensor([4, 1],"float32"))
    scale({x})
    multiply({x}, 1)
    add({x}, 0)
    cumsum(Tensor([1, 4],"float32"), 0)
    sum(Tensor([1, 4],"float32"), 0, keepdim=True)
    """,
    x='Tensor([3, 4],"float32")',
)

KINDS = {
    **dict.fromkeys(("off by 0.1%", "off by 10%", "through float16", "through float32"), Kind(returns())),
    **dict.fromkeys(("last element", "gradient off by 0.4%", "gradient off by 50%"), Kind(returns())),
    **dict.fromkeys(("in place, off by 0.1%", "in place, not written"), Kind(where(lambda e, _: e.overwritten))),
    "small values off": Kind(returns(lambda e, call: e.elementwise or call.api.endswith(NO_CANCELLING))),
    **dict.fromkeys(("through 1 + y", "off for tiny inputs", "off for large inputs"), Kind(returns(of_wide_floats))),
    "half sum drops a term": Kind(LONG_SUMS, control="half adds in float32"),
    "out ignored": Kind(with_out, control=""),
    "copy shares memory": Kind(COPIES, control=""),
    "view copies": Kind(returns(lambda entry, _: entry.view or "view" in entry.conditions)),
    "sign of zero lost": Kind(returns(lambda e, call: e.signed_zero or only_moves(e, call)), SPECIAL, control=""),
    "kernel lost": Kind(where(lambda _, call: holds(call, "float32")), verdicts=("error",)),
    "result never written": Kind(returns(), verdicts=("unstable",)),
    "gradient off, special inputs": Kind(returns(lambda entry, _: not entry.elementwise), SPECIAL, control=""),
    "gradient off in both": Kind(returns(), shared=True),
    "off by 0.1% in both": Kind(
        returns(lambda entry, call: entry.formula and of_wide_floats(entry, call)), shared=True
    ),
}
