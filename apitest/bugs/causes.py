"""Which groups evidently have one cause: those that share a clue.

Clues are stored. If their form changes, new groups stop joining old bugs, but nothing is lost.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence

from apitest.bugs.groups import Group
from apitest.bugs.severity import Severity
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
_BACKWARD_STEP = re.compile(r"(?m)^\d+ +(\w+GradNode)::")
_CHECK = re.compile(r"\(at \S*?([\w.]+):\d+\)")
_MEMORY = (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.UNSTABLE, Verdict.OOM)
# A call that hands its work to the distribution that it is given.
_WRAPPED = re.compile(r"paddle\.distribution\.(?:Independent|TransformedDistribution|kl_divergence)\((paddle[\w.]+)\(")
# Kernels that only prepare an input.
_HELPERS = {"as_strided", "cast", "full"}
_UNUSUAL = {
    "empty": group_ids.EMPTY_TENSOR.pattern,
    "complex": '"complex',
    "strided": "strides=|offset=",
    "constant": "stop_gradient=True",
}
_OF_VALUES = (Kind.VALUES, Kind.FINITENESS, Kind.SMALL_VALUES)


def clues(group: Group) -> list[str]:
    return [_text(*clue) for clue in _clues(group)]


def suspicions(group: Group) -> list[str]:
    """The clue that each of a group's kernels would have if it showed this fault alone.

    It counts only where another group has that clue. Plain wrong values are too common to say anything.
    """
    fault, kernels = _fault(group), _kernels(group.smallest)
    if check := _failed_check(group):
        return [_text(*check, kernel) for kernel in kernels]
    if not fault or fault[1:] == (Kind.VALUES, Severity.WRONG):
        return []
    return [_text("is wrong with", kernel, *fault) for kernel in kernels]


def _text(*words: object) -> str:
    return " ".join(map(str, words))


def _clues(group: Group) -> Iterator[tuple[object, ...]]:
    case, needs = group.smallest, _needs(group.shrunk or "")
    operator, fault, kernels = _operator(group), _fault(group), _kernels(case)
    if case.verdict == Verdict.ERROR:
        yield "raises", operator, _said(case)
        if group.shrunk:
            yield "raises in", operator, _method(case), _is_backward(case), *needs
        if check := _failed_check(group):
            # Many faults end at a general check, such as that of a tensor's dtype.
            yield *check, *kernels
    elif case.verdict == Verdict.MISMATCH:
        yield "is wrong", operator, *fault
    elif case.verdict in _MEMORY:
        yield "misuses memory", operator, bool(case.details.get("ruled_out"))
        if (frames := crash_frames(case.output)) and _OWN_FRAME.match(frames[0]):
            yield "dies in", frames[0]
        elif step := _BACKWARD_STEP.search(case.output):
            yield "dies under", step[1], *frames
    elif case.verdict in FAILING or case.verdict == Verdict.NOT_REFUSED:
        yield case.verdict, operator
    if fault and kernels:
        yield "is wrong with", *kernels, *fault
    if fault and group.shrunk and _is_backward(case) and not case.details.get("ruled_out"):
        # One wrong gradient looks missing, wrong or unwritten, by what the other inputs need.
        kinds = [need for need in needs if need in ("empty", "complex")]
        yield "has a wrong gradient", operator, _method(case), group.severity == Severity.SPECIAL, *kinds


def _said(case: Result) -> str:
    return group_ids.cause(case.case, Outcome(Verdict.ERROR, case.stage, case.message, case.details))


def _failed_check(group: Group) -> tuple[object, ...]:
    """Empty if the exception is not from one of the checks in Paddle's C++."""
    case = group.smallest
    if case.verdict != Verdict.ERROR or not (check := _CHECK.search(case.message)):
        return ()
    return "fails the check", check[1], _is_backward(case), _said(case), *_needs(group.shrunk or "")


def _is_backward(case: Result) -> bool:
    return "backward" in case.stage or bool(case.finding and (case.finding.result or "").startswith("gradient"))


def _fault(group: Group) -> tuple[object, ...]:
    """In what way a result is wrong. Empty if there was no result."""
    case = group.smallest
    if case.verdict not in (Verdict.MISMATCH, Verdict.UNSTABLE):
        return ()
    kind = case.finding and case.finding.kind
    slight = case.details.get("error", 1) < group_ids.SLIGHT or kind == Kind.SMALL_VALUES
    return _is_backward(case), Kind.VALUES if kind in _OF_VALUES else kind, "slight" if slight else group.severity


def _kernels(case: Result) -> list[str]:
    """Only a hunt notes them. A kernel goes by one name with its gradient and its forms for other ranks."""
    launched = {re.sub("[123]d|_grad$", "", kernel) for kernel, *_ in case.details.get("kernels", [])}
    return sorted(launched - _HELPERS)


def _needs(shrunk: str) -> list[str]:
    """What is unusual about the tensors of a line. Shrinking has taken away all that the fault does not need."""
    return [name for name, pattern in _UNUSUAL.items() if re.search(pattern, shrunk)]


def _method(case: Result) -> str:
    """Of an object. Its methods seldom share their code, but for pairs such as `prob` and `log_prob`."""
    *homes, name = _api(case).split(".")
    return re.sub("^log_|^r(?=sample)", "", name) if _classes(homes) else ""


def _classes(names: Sequence[str]) -> list[str]:
    return [name for name in names if name[:1].isupper() and name != "Tensor"]


def _operator(group: Group) -> str:
    """One name for a function, its method, its in-place form, its layer and its forms for other ranks."""
    wrapped = _WRAPPED.match(group.line)
    *homes, name = (wrapped[1] if wrapped else _api(group.smallest)).split(".")
    if name.startswith("_") and not name.endswith("__"):
        return group.id  # it runs the custom operator that its line names
    name = _FORM.sub("", [*_classes(homes), name][0].lower()).replace("_", "")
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

    found = {group.id: clues(group) for group in groups}
    shown = {clue for each in found.values() for clue in each}
    for group in groups:
        for clue in (*found[group.id], *shown.intersection(suspicions(group))):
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
