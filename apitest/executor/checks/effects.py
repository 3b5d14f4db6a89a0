"""What a call does besides giving values: what it writes, what memory it shares, and the signs of its zeros."""

from torch import Tensor

from apitest.catalog.kit.signature import OUT
from apitest.core.findings import Finding, FindingKind
from apitest.executor.checks.probes import Probes
from apitest.executor.compare.rules import same
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.changes import off_zero
from apitest.executor.outcomes import mismatch
from apitest.executor.sides.base import Result


def judge_input(case: Case, item: Input, after: Tensor, outputs: list[object]) -> None:
    """An in-place operator leaves its result in its target, and every other input is left as it was."""
    assert case.entry
    if item.parameter in (case.entry.overwritten, OUT):
        returned = outputs[item.position] if item.position < len(outputs) else None
        if isinstance(returned, Tensor) and not same(after, returned):
            mismatch(Finding(FindingKind.NOT_WRITTEN, item.after_name, text=item.label), (after, returned))
    elif not item.written and not same(after, item.value):
        mismatch(Finding(FindingKind.INPUT_CHANGED, item.after_name, text=item.label), (after, item.value))


def judge_sharing(case: Case, subject: Result, reference: Result) -> None:
    """A later write would reach an input through a result that shares its memory, or miss it through a copy."""
    if case.entry is None or subject.shared is None or reference.shared is None:
        return
    copied = reference.shared - subject.shared if case.entry.view else set()
    for kind, pairs in (FindingKind.SHARES_MEMORY, subject.shared - reference.shared), (FindingKind.NO_VIEW, copied):
        for output, index in sorted(pairs):
            mismatch(Finding(kind, f"output {output}", text=case.inputs[index].label))


def judge_zeros(probes: Probes, index: int, actual: Tensor, expected: Tensor) -> None:
    """Where the catalog says that IEEE 754 defines the sign of a zero, or where a call only moves a zero."""
    entry = probes.case.entry
    if not (entry and actual.is_floating_point() and actual.itemsize > 1):
        return
    wrong = (expected == 0) & (actual.signbit() != expected.signbit())
    if not wrong.any():
        return
    # A zero that was moved follows its source to either side. One that was chosen among equals, or made, does not.
    for side in () if entry.signed_zero else (1, -1):
        moved = probes.tensor(lambda result: result.outputs[index], expected, off_zero, side, backward=False)
        wrong = wrong & (moved is not None and (moved.signbit() == expected.signbit()) == (side > 0))
    if wrong.any():
        place, shape, count = tuple(wrong.nonzero()[0].tolist()), tuple(wrong.shape), int(wrong.sum())
        ours, theirs = repr(actual[place].item()), repr(expected[place].item())
        where = {"index": place, "shape": shape, "count": count, "actual": ours, "expected": theirs}
        mismatch(Finding(FindingKind.SIGN_OF_ZERO, f"output {index}", **where), ~wrong)  # type: ignore[arg-type]
