"""What one result adds to a log folder: what the log says of it, and its rows of the tables."""

import math
import sys
from collections.abc import Iterator
from textwrap import indent

from apitest.cases.grammar import parse
from apitest.core.logs import printable
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.reports.listing import cell

TOLERANCES, STABILITY = "tol.csv", "stable.csv"
HEADINGS = {
    TOLERANCES: ["API", "config", "dtype", "mode", "max_abs_diff", "max_rel_diff"],
    STABILITY: ["API", "config", "dtype", "comp", "max_abs_diff", "max_rel_diff"],
}
_PASSES = ("forward", "backward")


def account(result: Result, class_: str, options: Options, with_output: bool = True) -> str:
    """Only its first line is not indented, so nothing that a case prints can pass for another case's."""
    stage = f" in {result.stage}" if result.message and result.stage else ""
    said = [f"{result.verdict}{' (flaky)' * result.flaky}{stage}: {result.message}"] * bool(result.message)
    parts = [*said, *_timings(result, options), *[result.output.rstrip()] * bool(with_output and result.output)]
    body = indent(printable("".join(f"{part}\n" for part in parts)), "    ")
    return f"[{class_}] {printable(result.case)}\n{body}"


def _timings(result: Result, options: Options) -> Iterator[str]:
    timings = result.details.get("timings", {})
    # One framework alone stands on both sides, and is shown once.
    sides = {options.subject: "subject"}
    sides.setdefault(options.reference, "reference")
    for side, role in sides.items():
        for name, timing in timings.get(role, {}).items():
            yield f"{side} {name}: {timing['median']:.6g} s"


def rows(result: Result, options: Options) -> Iterator[tuple[str, list[object]]]:
    """Each with the name of its table."""
    details = result.details
    for name in _PASSES if options.measure_only else ():
        if gap := details.get(name):
            yield TOLERANCES, _row(result, gap["dtype"], name, gap["max_abs_diff"], gap["max_rel_diff"])
    if pairs := details.get("pairs"):
        dtype = details.get("dtype") or next((tensor.dtype for tensor in parse(result.case).tensors()), "")
        for pair, gaps in pairs.items():
            yield STABILITY, _row(result, dtype, pair, *gaps)


def _row(result: Result, dtype: str, compared: str, *gaps: float) -> list[object]:
    # An infinite gap was stored as the largest float, since JSON has no other.
    numbers = (math.inf if gap == sys.float_info.max else gap for gap in gaps)
    return [*map(cell, (result.api, result.case, dtype, compared)), *numbers]
