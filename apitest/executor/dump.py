"""Writes a case's tensors to files."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from apitest.cases.grammar import parse
from apitest.cases.model import Program
from apitest.cases.printing import case_id
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checker import Checker
from apitest.executor.compare.values import dtype_name
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result

_FORMAT = 1


def as_array(tensor: Tensor) -> np.ndarray[Any, Any]:
    """NumPy has neither bfloat16 nor float8. Float32 holds their values exactly."""
    tensor = tensor.detach().cpu()
    return (tensor.float() if dtype_name(tensor).startswith(("bfloat", "float8")) else tensor).numpy(force=True)


def perform(checker: Checker, line: str, paths: list[str], draw: int) -> Outcome:
    call, sides = parse(line), checker.sides
    if isinstance(call, Program):
        return Outcome(Verdict.UNCHECKED, "judge", "a dump holds one call, and this is a program")
    case = checker.draws(call, case_id(call)).case(draw)
    if isinstance(case, Outcome):
        return case
    try:
        _write(paths[0], {item.label: item.value for item in case.inputs}, line)
        for path, side in zip(
            paths[1:], [sides.subject, *([sides.reference] if sides.has_reference(case) else [])], strict=False
        ):
            result = side.run(case)
            sides.announce("judge")
            _write(path, _named(case, result), line, result.failure.message if result.failure else None)
    except OSError as error:
        return Outcome(Verdict.UNCHECKED, "judge", f"a file cannot be written: {error.strerror}")
    return Outcome(Verdict.PASS, "judge")


def _named(case: Case, result: Result) -> dict[str, Any]:
    fed = {f"gradient of output {index}": value for index, value in case.fed.items() if result.gradients}
    return result.named(case) | fed


def _write(path: str, values: dict[str, Any], line: str, raised: str | None = None) -> None:
    tensors = {name: value for name, value in values.items() if isinstance(value, Tensor)}
    arrays: dict[str, Any] = {name: as_array(value) for name, value in tensors.items()}
    arrays |= {name: np.array(value) for name, value in values.items() if isinstance(value, int | float | complex)}
    about: dict[str, Any] = {"format": _FORMAT, "case": line, "raised": raised}
    about["tensors"] = {name: {"dtype": dtype_name(each), "strides": each.stride()} for name, each in tensors.items()}
    draft = Path(f"{path}.part")
    try:
        with draft.open("wb") as stream:
            np.savez(stream, **arrays, __about__=json.dumps(about))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
