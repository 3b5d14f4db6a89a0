"""Recurrent networks of several layers and one or two directions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from apitest.catalog.kit import Args, Tensor, arg, describe, layer, refuse_if, torch
from apitest.catalog.kit.objects import within
from apitest.catalog.kit.rules import floats
from apitest.catalog.layers import recurrent_cells as cells
from apitest.catalog.layers.composites import (
    DROPOUT,
    Shapes,
    State,
    by_chance,
    dropped,
    finite_results,
    prefixed,
    rounding,
)

_CELLS = {"forward": ("cell",), "bidirect": ("cell_fw", "cell_bw"), "bidirectional": ("cell_fw", "cell_bw")}
_NOTHING_KEPT = "the `rnn` operator then keeps nothing for it: see findings/rnn_evaluation_backward.py"
_NETWORK: dict[str, Any] = {
    "domains": cells.DOMAINS,
    "sequence_length": cells.LENGTHS,
    **rounding(lambda a: 8 * cells.steps_of(a) * a.num_layers * (a.input_size + a.hidden_size)),
    "together": cells.SEQUENCE,
    "no_backward_in_evaluation": lambda a: None if getattr(a, "proj_size", 0) else _NOTHING_KEPT,
    "judge": finite_results,
    "random_if": lambda a: a.training and a.num_layers != 1 and by_chance(a.dropout),
}


def _shapes(a: Args, gates: int) -> Shapes:
    refuse_if(a.direction not in _CELLS, "direction must be forward, bidirect or bidirectional")
    refuse_if(a.num_layers < 1, "num_layers must be 1 or more")
    names, shapes = _CELLS[a.direction], dict[str, Any]()
    between_layers = len(names) * (getattr(a, "proj_size", 0) or a.hidden_size)
    for depth in range(a.num_layers):
        for name in names:
            shapes |= prefixed(f"{depth}.{name}.", cells.cell_shapes(a, gates, between_layers if depth else None))
    return shapes


def _by_cell(states: Any, count: int) -> list[Any]:
    if states is None:
        return [None] * count
    if isinstance(states, list | tuple):
        return [*zip(*[_by_cell(each, count) for each in states], strict=True)]
    refuse_if(states.ndim != 3 or len(states) != count, "the first size of a state must be num_layers * num_directions")
    return [*states]


def _network(step: Callable[..., Any], a: Args) -> tuple[Tensor, Any]:
    names, x, last = _CELLS[a.direction], a.inputs, []
    first = iter(_by_cell(a.initial_states, a.num_layers * len(names)))
    for depth in range(a.num_layers):
        x, outputs = dropped(x, a.dropout, a.training and depth > 0), []
        for name in names:
            cell = partial(step, state=within(a.state, f"{depth}.{name}."))
            output, states = cells.unrolled(cell, x, next(first), a.sequence_length, a.time_major, name == "cell_bw")
            outputs.append(output)
            last.append(states)
        x = torch.cat(outputs, -1)
        # Convention: the `rnn` operator gives zeros at the paddings, as cuDNN does. With a projection, `RNN` is used.
        if a.sequence_length is not None and not getattr(a, "proj_size", 0):
            valid = torch.arange(cells.steps_of(a))[:, None] < a.sequence_length
            x = torch.where((valid if a.time_major else valid.T)[..., None], x, 0)
    return x, tuple(map(torch.stack, zip(*last, strict=True))) if isinstance(last[0], tuple) else torch.stack(last)


@layer("SimpleRNN", state=partial(_shapes, gates=1), **_NETWORK)
def simple_rnn(
    input_size: int,
    hidden_size: int,
    num_layers: int = 1,
    direction: str = "forward",
    time_major: bool = False,
    dropout: float = 0.0,
    activation: str = "tanh",
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    *,
    inputs: Tensor,
    initial_states: Tensor | None = None,
    sequence_length: Tensor | None = None,
    state: State,
    training: bool,
) -> tuple[Tensor, Tensor]:
    return _network(partial(cells.simple_step, activation=activation), SimpleNamespace(**locals()))


@layer("LSTM", state=partial(_shapes, gates=4), **_NETWORK)
def lstm(
    input_size: int,
    hidden_size: int,
    num_layers: int = 1,
    direction: str = "forward",
    time_major: bool = False,
    dropout: float = 0.0,
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    proj_size: int = 0,
    *,
    inputs: Tensor,
    initial_states: list[Tensor] | None = None,
    sequence_length: Tensor | None = None,
    state: State,
    training: bool,
) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    return _network(cells.lstm_step, SimpleNamespace(**locals()))


@layer("GRU", state=partial(_shapes, gates=3), **_NETWORK)
def gru(
    input_size: int,
    hidden_size: int,
    num_layers: int = 1,
    direction: str = "forward",
    time_major: bool = False,
    dropout: float = 0.0,
    weight_ih_attr: Any = None,
    weight_hh_attr: Any = None,
    bias_ih_attr: Any = None,
    bias_hh_attr: Any = None,
    *,
    inputs: Tensor,
    initial_states: Tensor | None = None,
    sequence_length: Tensor | None = None,
    state: State,
    training: bool,
) -> tuple[Tensor, Tensor]:
    return _network(cells.gru_step, SimpleNamespace(**locals()))


def _cell_count(a: Args) -> int:
    return a.num_layers * len(_CELLS[a.direction])


_RARELY_OFF = (*[None] * 15, False)
_OPTIONS: dict[str, Any] = cells.SIZES | {
    "inputs": floats(cells.sequences),
    "num_layers": arg.at_least(1, 3),
    "direction": tuple(_CELLS),
    "dropout": DROPOUT,
    "bias_ih_attr": _RARELY_OFF,
    "bias_hh_attr": _RARELY_OFF,
}
_STATES = floats(lambda a: (_cell_count(a), "B", "hidden_size"))

describe("nn.SimpleRNN", initial_states=_STATES, activation=("tanh", "relu"), **_OPTIONS)
describe("nn.GRU", initial_states=_STATES, **_OPTIONS)
describe(
    "nn.LSTM", initial_states=lambda c: cells.lstm_states(c, _cell_count(c)), proj_size=cells.PROJECTION, **_OPTIONS
)
