"""Recurrent cells, and `RNN` and `BiRNN`, which run any cell over a sequence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from apitest.cases.model import Call
from apitest.catalog.kit import (
    Args,
    F,
    Part,
    Refused,
    Tensor,
    TensorSpec,
    arg,
    between,
    describe,
    layer,
    normal,
    refuse_if,
    torch,
)
from apitest.catalog.kit.objects import within
from apitest.catalog.kit.rules import floats, integers, requiring
from apitest.catalog.layers.composites import Shapes, State, moderate, rounding, tame

# One step: from an input and the states, or None for zeros, to the output and the new states.
Step = Callable[[Tensor, Any], tuple[Tensor, Any]]

_CELLS = ("paddle.nn.SimpleRNNCell", "paddle.nn.LSTMCell", "paddle.nn.GRUCell")
DOMAINS = {"state": moderate, "inputs": normal(), "states": tame, "initial_states": tame}
_CELL: dict[str, Any] = {
    "domains": DOMAINS,
    **rounding(lambda a: 8 * (a.input_size + a.hidden_size)),
    "together": requiring(inputs=floats("B _"), states=floats("B _")),
}


def cell_shapes(a: Args, gates: int, input_size: int | None = None) -> Shapes:
    """A bias that is switched off stays in the layer, as zeros that need no gradient."""
    size, projected = a.hidden_size, getattr(a, "proj_size", 0)
    refuse_if(size <= 0, "hidden_size must be above 0")
    refuse_if(not 0 <= projected < size, "proj_size must be smaller than hidden_size")
    shapes: dict[str, Any] = {
        "weight_ih": (gates * size, a.input_size if input_size is None else input_size),
        "weight_hh": (gates * size, projected or size),
    }
    shapes |= {name: (gates * size,) for name in ("bias_ih", "bias_hh") if getattr(a, f"{name}_attr") is not False}
    return shapes | ({"weight_ho": (size, projected)} if projected else {})


def _previous(given: Any, x: Tensor, size: int) -> Tensor:
    if given is None:
        return x.new_zeros(len(x), size)
    refuse_if(getattr(given, "shape", None) != (len(x), size), f"a state must have the shape [batch_size, {size}]")
    return given


def _products(x: Tensor, hidden: Tensor, state: State) -> tuple[Tensor, Tensor]:
    refuse_if(x.size(-1) != state["weight_ih"].size(1), "the last size of the input must be input_size")
    return (
        F.linear(x, state["weight_ih"], state.get("bias_ih")),
        F.linear(hidden, state["weight_hh"], state.get("bias_hh")),
    )


def pair(states: Any) -> tuple[Any, Any]:
    if states is None:
        return None, None
    refuse_if(not isinstance(states, list | tuple) or len(states) != 2, "the states must be a list of two")
    return states[0], states[1]


def simple_step(x: Tensor, states: Any, state: State, activation: str) -> tuple[Tensor, Tensor]:
    refuse_if(activation not in ("tanh", "relu"), "activation must be tanh or relu")
    of_input, of_hidden = _products(x, _previous(states, x, state["weight_hh"].size(1)), state)
    hidden = getattr(torch, activation)(of_input + of_hidden)
    return hidden, hidden


def lstm_step(x: Tensor, states: Any, state: State) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    (hidden, cell), (rows, columns) = pair(states), state["weight_hh"].shape
    of_input, of_hidden = _products(x, _previous(hidden, x, columns), state)
    admit, forget, new, emit = (of_input + of_hidden).chunk(4, -1)
    cell = forget.sigmoid() * _previous(cell, x, rows // 4) + admit.sigmoid() * new.tanh()
    hidden = emit.sigmoid() * cell.tanh()
    hidden = hidden @ state["weight_ho"] if "weight_ho" in state else hidden
    return hidden, (hidden, cell)


def gru_step(x: Tensor, states: Any, state: State) -> tuple[Tensor, Tensor]:
    hidden = _previous(states, x, state["weight_hh"].size(1))
    (x_reset, x_keep, x_new), (reset, keep, new) = (each.chunk(3, -1) for each in _products(x, hidden, state))
    keep = (x_keep + keep).sigmoid()
    hidden = keep * hidden + (1 - keep) * (x_new + (x_reset + reset).sigmoid() * new).tanh()
    return hidden, hidden


@layer("SimpleRNNCell", state=partial(cell_shapes, gates=1), **_CELL)
def simple_rnn_cell(
    input_size: int,
    hidden_size: int,
    activation: str = "tanh",
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    *,
    inputs: Tensor,
    states: Tensor | None = None,
    state: State,
) -> tuple[Tensor, Tensor]:
    return simple_step(inputs, states, state, activation)


@layer("LSTMCell", state=partial(cell_shapes, gates=4), **_CELL)
def lstm_cell(
    input_size: int,
    hidden_size: int,
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    proj_size: int = 0,
    *,
    inputs: Tensor,
    states: list[Tensor] | None = None,
    state: State,
) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    return lstm_step(inputs, states, state)


@layer("GRUCell", state=partial(cell_shapes, gates=3), **_CELL)
def gru_cell(
    input_size: int,
    hidden_size: int,
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    *,
    inputs: Tensor,
    states: Tensor | None = None,
    state: State,
) -> tuple[Tensor, Tensor]:
    return gru_step(inputs, states, state)


def steps_of(a: Args) -> int:
    return a.inputs.shape[0 if a.time_major else 1]


LENGTHS = between(0, steps_of)
SEQUENCE = requiring(
    inputs=floats(lambda a: "_ B _" if a.time_major else "B _ _"),
    initial_states=floats("* B _"),
    sequence_length=integers("B"),
)


def _where_valid(valid: Tensor, new: Any, old: Any) -> Any:
    if isinstance(new, tuple):
        return tuple(_where_valid(valid, *each) for each in zip(new, pair(old), strict=True))
    return torch.where(valid[:, None], new, 0 if old is None else old)


def unrolled(
    step: Step, x: Tensor, states: Any, lengths: Tensor | None, time_major: bool, reverse: bool
) -> tuple[Tensor, Any]:
    """A padding leaves the states as they are.

    Convention: the output at a padding is what the cell makes of it, as in `_rnn_dynamic_graph`.
    """
    axis = 0 if time_major else 1
    refuse_if(not x.size(axis), "a sequence needs a step")
    outputs = []
    for time, row in sorted(enumerate(x.unbind(axis)), key=lambda each: each[0], reverse=bool(reverse)):
        output, new = step(row, states)
        states = new if lengths is None else _where_valid(time < lengths, new, states)
        outputs.append(output)
    return torch.stack(outputs[::-1] if reverse else outputs, axis), states


def _cell(given: Any) -> Part:
    if not (isinstance(given, Part) and given.entry.api in _CELLS):
        raise Refused("a cell must be an RNNCellBase")
    return given


def _terms(a: Args, *cells: Part) -> int:
    return 8 * steps_of(a) * max(each.args.input_size + each.args.hidden_size for each in cells)


@layer(
    "RNN",
    state=lambda a: _cell(a.cell).shapes("cell."),
    domains=DOMAINS,
    sequence_length=LENGTHS,
    together=SEQUENCE,
    **rounding(lambda a: _terms(a, a.cell)),
)
def rnn(
    cell: Part,
    is_reverse: bool = False,
    time_major: bool = False,
    *,
    inputs: Tensor,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    state: State,
) -> tuple[Tensor, Any]:
    step = partial(cell, state=within(state, "cell."))
    return unrolled(step, inputs, initial_states, sequence_length, time_major, is_reverse)


@layer(
    "BiRNN",
    state=lambda a: _cell(a.cell_fw).shapes("cell_fw.") | _cell(a.cell_bw).shapes("cell_bw."),
    domains=DOMAINS,
    sequence_length=LENGTHS,
    together=SEQUENCE,
    **rounding(lambda a: _terms(a, a.cell_fw, a.cell_bw)),
)
def birnn(
    cell_fw: Part,
    cell_bw: Part,
    time_major: bool = False,
    *,
    inputs: Tensor,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    state: State,
) -> tuple[Tensor, Any]:
    steps = partial(cell_fw, state=within(state, "cell_fw.")), partial(cell_bw, state=within(state, "cell_bw."))
    (ahead, last), (back, first) = (
        unrolled(step, inputs, states, sequence_length, time_major, reverse)
        for step, states, reverse in zip(steps, pair(initial_states), (False, True), strict=True)
    )
    return torch.cat([ahead, back], -1), (last, first)


def sequences(a: Args) -> str:
    """The steps are a loop in Python, so there are at most 16."""
    return "|".join(f"{steps} B I" if a.time_major else f"B {steps} I" for steps in ("t", "<T", "4*t"))


def _projection(c: arg.Choices, hidden_size: int) -> int:
    return c.whole(1, hidden_size - 1) if hidden_size > 1 and c.chance(0.4) else 0


_BIAS = (None, None, None, False)
SIZES: dict[str, Any] = {
    "input_size": arg.size("I"),
    "hidden_size": arg.size("H", least=1),
    "weight_ih_attr": arg.never,
    "weight_hh_attr": arg.never,
    "bias_ih_attr": _BIAS,
    "bias_hh_attr": _BIAS,
}
PROJECTION = arg.Argument(lambda c: _projection(c, c.hidden_size), lambda c, _: [-1, c.hidden_size])


def lstm_states(c: arg.Choices, *before: int) -> list[TensorSpec]:
    return [TensorSpec((*before, c.B, size), c.shared) for size in (c.proj_size or c.hidden_size, c.hidden_size)]


def _states(description: Any, *cells: str) -> arg.Argument:
    """Mostly given where Paddle is known to make the wrong zeros, so that the rest is reached."""
    described = arg.of(description)

    def make(c: arg.Choices) -> Any:
        made = [getattr(c, name) for name in cells]
        projects = (
            any("proj_size" in each.kwargs for each in made) if cells else description is lstm_states and c.proj_size
        )
        needed = c.shared != "float32" or projects or len(made) > 1
        return described.make(c) if c.chance(0.93 if needed else 0.5) else None

    return replace(described, make=make, given=True)


describe("nn.SimpleRNNCell", inputs="B I", states=_states("B hidden_size"), activation=("tanh", "relu"), **SIZES)
describe("nn.GRUCell", inputs="B I", states=_states("B hidden_size"), **SIZES)
describe("nn.LSTMCell", inputs="B I", states=_states(lstm_states), proj_size=PROJECTION, **SIZES)


def _some_cell(c: arg.Choices) -> Call:
    api, size = c.pick(_CELLS), max(1, c.fresh_size())
    options: dict[str, Any] = {name: False for name in ("bias_ih_attr", "bias_hh_attr") if c.chance(0.15)}
    if "Simple" in api and c.chance(0.5):
        options["activation"] = "relu"
    if "LSTM" in api and (projected := _projection(c, size)):
        options["proj_size"] = projected
    return Call(api, (c.I, size), options)


def _states_of(c: arg.Choices, cell: Call) -> Any:
    whole = TensorSpec((c.B, cell.args[1]), c.shared)
    projected = TensorSpec((c.B, cell.kwargs.get("proj_size", cell.args[1])), c.shared)
    return [projected, whole] if "LSTM" in cell.api else whole


describe(
    "nn.RNN", cell=_some_cell, inputs=floats(sequences), initial_states=_states(lambda c: _states_of(c, c.cell), "cell")
)
describe(
    "nn.BiRNN",
    cell_fw=_some_cell,
    cell_bw=_some_cell,
    inputs=floats(sequences),
    initial_states=_states(lambda c: [_states_of(c, c.cell_fw), _states_of(c, c.cell_bw)], "cell_fw", "cell_bw"),
)
