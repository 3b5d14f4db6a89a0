"""Which groups evidently have one cause: those that share a clue.

Clues are stored. If their form changes, new groups stop joining old bugs, but nothing is lost.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence

from apitest.bugs.groups import Group
from apitest.bugs.severity import Severity, severity
from apitest.core import group_ids
from apitest.core.findings import FindingKind as Kind
from apitest.core.framework_messages import crash_frames
from apitest.core.logs import printable
from apitest.core.results import Result
from apitest.core.verdicts import FAILING, Outcome, Verdict

_LONGEST_TITLE = 140
# What tells the forms of one operator apart, as in `adaptive_max_pool2d`, `nanquantile` and `irfftn`.
_FORM = re.compile(r"[123]d|adaptive|fractional|depthwise|elementwise|(?<=.)transpose|subm|graph")
_AFFIX = re.compile(r"^nan|^i?[rh]?(?=fft)|(?<=fft)[n2]$")
# Frames that belong to one kernel. An allocator or a binding is where many causes end.
_OWN_FRAME = re.compile(r"phi::(?!DenseTensor)")
_CHECK = re.compile(r"\(at \S*?([\w.]+):\d+\)")
_MEMORY = (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.UNSTABLE, Verdict.OOM)
_OF_VALUES = (Kind.VALUES, Kind.FINITENESS, Kind.SMALL_VALUES)


def clues(group: Group) -> list[str]:
    return [" ".join(map(str, clue)) for clue in _clues(group.smallest)]


def _clues(case: Result) -> Iterator[tuple[object, ...]]:
    operator, finding = _operator(case), case.finding
    backward = "backward" in case.stage or bool(finding and (finding.result or "").startswith("gradient"))
    if case.verdict == Verdict.ERROR:
        said = group_ids.cause(case.case, Outcome(Verdict.ERROR, case.stage, case.message, case.details))
        yield "raises", operator, said
        if check := _CHECK.search(case.message):
            yield "fails the check", check[1], backward, said
    elif case.verdict == Verdict.MISMATCH:
        kind = finding and (Kind.VALUES if finding.kind in _OF_VALUES else finding.kind)
        slight = case.details.get("error", 1) < group_ids.SLIGHT or (finding and finding.kind == Kind.SMALL_VALUES)
        fault = (backward, kind, "slight" if slight else severity(case))
        yield "is wrong", operator, *fault
        # Only a hunt notes them.
        if kernels := [re.sub("[123]d", "", kernel[0]) for kernel in case.details.get("kernels", [])]:
            yield "is wrong with", *kernels, *fault
    elif case.verdict in _MEMORY:
        yield "misuses memory", operator, bool(case.details.get("ruled_out"))
        if (frames := crash_frames(case.output)) and _OWN_FRAME.match(frames[0]):
            yield "dies in", frames[0]
    elif case.verdict in FAILING or case.verdict == Verdict.NOT_REFUSED:
        yield case.verdict, operator


def _operator(case: Result) -> str:
    """One name for a function, its method, its in-place form, its layer and its forms for other ranks."""
    *homes, name = _api(case).split(".")
    if name.startswith("_") and not name.endswith("__"):
        return case.group or ""  # it runs the custom operator that its line names
    classes = [home for home in homes if home[:1].isupper() and home != "Tensor"]
    name = _FORM.sub("", (classes[0] if classes else name).lower()).replace("_", "")
    return "sparse " * ("sparse" in homes) + _AFFIX.sub("", name)


def _api(case: Result) -> str:
    """In a program, that of the step that failed."""
    return str(case.details.get("api", case.api))


def together(groups: Sequence[Group]) -> list[list[Group]]:
    """Joins the groups that share a clue, also by way of others."""
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            leaders[key] = key = leaders[leaders[key]]
        return key

    for group in groups:
        for clue in clues(group):
            leaders[leader(clue)] = leader(group.id)
    joined: dict[str, list[Group]] = {}
    for group in groups:
        joined.setdefault(leader(group.id), []).append(group)
    return list(joined.values())


def title(group: Group) -> str:
    case = group.smallest
    said = _CHECK.sub("", group.headline).removeprefix("the subject ")
    if case.verdict == Verdict.ERROR:
        said = f"{'its backward pass ' * ('backward' in case.stage)}raises {said}"
    asides = {Severity.INVALID_CRASH: ", on an invalid call", Severity.SPECIAL: ", with special values"}
    text = printable(f"{_api(case)}: {said or case.verdict}{asides.get(group.severity, '')}")
    return textwrap.shorten(text, _LONGEST_TITLE, placeholder=" …")
