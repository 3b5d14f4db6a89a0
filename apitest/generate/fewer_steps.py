"""The programs that have one step less."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from apitest.cases.model import Call, Earlier, Program, TensorSpec


def with_fewer_steps(program: Program) -> Iterator[Call]:
    """Boldest first. Where a result is still needed, one of its step's own operands takes its place."""
    steps = program.args
    yield from (Program.of(steps[:count], program.unpacked[:count]) for count in range(1, len(steps)))
    for at in reversed(range(len(steps))):
        if not any(each.step == at for each, _ in program.values(Earlier)):
            yield _without(program, at, None)
            continue
        for operand, _ in steps[at].values(Earlier, TensorSpec)[:2]:
            named = replace(operand, name=operand.name or f"step{at}") if type(operand) is TensorSpec else operand
            yield _without(program, at, named)


def _without(program: Program, at: int, stand_in: Any) -> Call:
    def moved(earlier: Earlier, _: Any) -> Any:
        return stand_in if earlier.step == at else replace(earlier, step=earlier.step - (earlier.step > at))

    steps = [step.changed(moved, Earlier) for place, step in enumerate(program.args) if place != at]
    return Program.of(steps, program.unpacked[:at] + program.unpacked[at + 1 :])
