"""Runs the subject once on a big case, and judges its results against the reference one piece at a time."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED, inexact
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import PASSING, Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.big import sums
from apitest.executor.big.case import BigCase
from apitest.executor.big.pieces import Bounds, Piece, within
from apitest.executor.checks import accuracy, alignment
from apitest.executor.checks.judgement import Judgement
from apitest.executor.compare.values import fingerprint
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.layout import stored
from apitest.executor.sides.base import Result

_RANKS = (Verdict.PASS, Verdict.TOLERATED)


def check_accuracy(big: BigCase) -> Outcome:
    sides, subject = big.sides, run_subject(big)
    if not subject.has_outputs or subject.overran or outcomes.fatal(subject.failure):
        return accuracy.judged(sides, big.part(big.pieces[0]), subject)
    if _are_integers_alone(big, subject):
        return _judge_integers(big, subject)
    return _judge_pieces(big, subject)


def _judge_pieces(big: BigCase, subject: Result) -> Outcome:
    if big.is_cut and (wrong := _judge_forms(big, subject)):
        return wrong
    outcome, totals = Outcome(Verdict.PASS, "judge"), sums.Sums()
    for piece in big.pieces:
        outcome = _worse(outcome, _judge_piece(big, piece, subject, totals))
        # Lost digits must hide no worse fault in a later piece.
        if outcomes.ends_case(outcome) and not _only_loses_digits(outcome):
            return outcome
    return _worse(outcome, sums.judge(big, subject, totals)) if totals.pieces == len(big.pieces) else outcome


def run_subject(big: BigCase) -> Result:
    """Only its results stay in memory. It gets no copy of the inputs, so a fingerprint shows if it wrote to one."""
    case = big.whole(lent=True)
    before = [fingerprint(stored(item.value)) for item in case.inputs]
    big.sides.announce(big.sides.subject.stages[0])
    result = big.sides.subject.run(case)
    if result.has_outputs and not outcomes.fatal(result.failure):
        big.sides.announce(Role.JUDGE.value)
        for item, mark in zip(case.inputs, before, strict=True):
            if not item.written and fingerprint(stored(item.value)) != mark:
                result.changed.setdefault(item.index, item.value)
        for at, output in enumerate(result.outputs):
            # A small view would keep all the memory under it.
            viewed = (case.inputs[index].value for end, index in result.shared or () if end == at)
            if isinstance(output, Tensor) and 2 * output.nbytes < max(map(_memory_under, (output, *viewed))):
                result.outputs[at] = output.clone()
    return result


def _are_integers_alone(big: BigCase, subject: Result) -> bool:
    """Whether it has no cut, and only results of which one is right."""
    entry, outputs = big.bare.entry, subject.outputs
    plain = entry and not (entry.judge or entry.shape_only or big.is_cut or subject.changed or subject.failure)
    return bool(plain and outputs) and all(isinstance(x, Tensor) and not inexact(x.dtype) for x in outputs)


def _judge_integers(big: BigCase, subject: Result) -> Outcome:
    """Their fingerprints stand for them while the reference runs, since both sides' may not fit at once."""
    sides, marks = big.sides, _marks(subject)
    subject.outputs = []
    reference = sides.reference.run(part := big.part(big.pieces[0]))
    sides.announce(Role.JUDGE.value)
    if not reference.has_outputs:
        return outcomes.of_failures(part, None, reference.failure)
    if _marks(reference) == marks:
        return accuracy.judged(sides, part, replace(subject, outputs=list(reference.outputs)), reference)
    del reference, part
    again = run_subject(big)
    if fatal := outcomes.fatal(again.failure):
        return fatal
    varies, outcome = _marks(again) != marks, _judge_pieces(big, again)
    if varies and outcome.verdict is Verdict.PASS:
        finding = Finding(FindingKind.VARIES, "the result", actual="another than the reference's", expected="that")
        return Outcome.of(Verdict.UNSTABLE, finding)
    return outcome


def _marks(result: Result) -> list[Any]:
    return [(x.shape, x.dtype, fingerprint(x)) if isinstance(x, Tensor) else x for x in result.outputs]


def _memory_under(tensor: Tensor) -> int:
    return tensor.untyped_storage().nbytes()


def _judge_forms(big: BigCase, subject: Result) -> Outcome | None:
    """A result can be cut only once it is known to have the right shape."""
    first, sides = big.pieces[0], big.sides
    part = big.part(first)
    reference = sides.reference.run(part, backward=False)
    if not reference.has_outputs:
        return outcomes.of_failures(part, subject.failure, reference.failure)
    reference.outputs = [
        torch.empty(first.whole_shape(at, each.shape), dtype=each.dtype, device="meta")
        if isinstance(each, Tensor)
        else each
        for at, each in enumerate(reference.outputs)
    ]
    alignment.allow_for_graph(subject, reference)
    alignment.allow_for_graph(reference, subject)

    def forms(judgement: Judgement) -> None:
        judgement.forms()
        for item, own in zip(big.bare.inputs, part.inputs, strict=True):
            like = torch.empty(item.spec.shape, dtype=own.value.dtype, device="meta")
            if (gradient := subject.gradients.get(item.index)) is not None:
                judgement.form(gradient, like, item.gradient_name)

    outcome = Judgement(sides, part, subject, reference).conclude(forms)
    return None if outcome.verdict in PASSING else outcome


def _judge_piece(big: BigCase, piece: Piece, subject: Result, totals: sums.Sums) -> Outcome:
    sides, part = big.sides, big.part(piece)
    sides.announce(Role.JUDGE.value)
    own, reference = _share_of(piece, part, subject, sides.device), None
    if len(own.gradients) < len(subject.gradients) or any(map(piece.adds_to, range(len(own.outputs)))):
        reference = sides.reference.run(part)
        totals.add(piece, reference)
    outcome = accuracy.judged(sides, part, own, reference)
    return _placed(outcome, big, piece, subject) if big.is_cut and outcome.finding else outcome


def _share_of(piece: Piece, part: Case, whole: Result, device: torch.device) -> Result:
    """What of the subject's results this piece decides by itself."""

    def taken(value: Any, bounds: Bounds) -> Any:
        if not isinstance(value, Tensor):
            return value
        value = within(value, bounds).to(device).resolve_conj().resolve_neg()
        return value.contiguous() if bounds else value

    outputs = enumerate(whole.outputs)
    return replace(
        whole,
        outputs=[UNSPECIFIED if piece.adds_to(at) else taken(each, piece.in_output(at, each)) for at, each in outputs],
        gradients={at: taken(x, piece.in_input(at)) for at, x in whole.gradients.items() if not piece.shares(at)},
        changed={at: taken(x, _after_call(piece, part, whole, at)) for at, x in whole.changed.items()},
    )


def _after_call(piece: Piece, part: Case, whole: Result, index: int) -> Bounds:
    """An in-place operator, such as `flatten_`, may give its target the shape of its result."""
    item, after = part.inputs[index], whole.changed[index]
    first = whole.outputs[0] if whole.outputs else None
    if part.entry and item.parameter == part.entry.overwritten and getattr(first, "shape", None) == after.shape:
        return piece.in_output(0, after)
    bounds = piece.in_input(index)
    return bounds if all(axis < after.ndim and stop <= after.shape[axis] for axis, _, stop in bounds) else []


def _placed(outcome: Outcome, big: BigCase, piece: Piece, subject: Result) -> Outcome:
    """A finding in a piece, as one in the whole result."""
    finding = outcome.finding
    assert finding
    bounds = {f"output {at}": piece.in_output(at, each) for at, each in enumerate(subject.outputs)}
    for item in big.bare.inputs:
        bounds |= dict.fromkeys((item.gradient_name, item.after_name), piece.in_input(item.index))
    own, whole = bounds.get(finding.result or ""), subject.named(big.bare).get(finding.result or "")
    if own and isinstance(whole, Tensor) and finding.index and within(whole, own).shape == finding.shape:
        return _reworded(outcome, _moved(finding, own, tuple(whole.shape)))
    item = next(item for item in big.bare.inputs if piece.in_input(item.index))
    spans = " and ".join(f"{start}:{stop} of axis {axis}" for axis, start, stop in piece.in_input(item.index))
    return replace(outcome, message=f"{outcome.message}\nthat is in the piece that has {spans} of {item.label}")


def _moved(finding: Finding, bounds: Bounds, shape: tuple[int, ...]) -> Finding:
    starts = {axis: start for axis, start, _ in bounds}
    index = tuple(at + starts.get(axis, 0) for axis, at in enumerate(finding.index or ()))
    return replace(finding, index=index, shape=shape, piece=tuple(each for bound in bounds for each in bound))


def _reworded(outcome: Outcome, finding: Finding) -> Outcome:
    said = Outcome.of(outcome.verdict, finding, outcome.stage)
    return replace(outcome, message=said.message, details=outcome.details | said.details)


def _only_loses_digits(outcome: Outcome) -> bool:
    return bool(outcome.finding and outcome.finding.kind is FindingKind.SMALL_VALUES)


def _worse(first: Outcome, second: Outcome) -> Outcome:
    """The earlier of two that are as bad. It gets the largest differences that a stated tolerance has met."""

    def rank(outcome: Outcome) -> tuple[bool, bool, int, bool]:
        ends, verdict = outcomes.ends_case(outcome), outcome.verdict
        order = _RANKS.index(verdict) if verdict in _RANKS else len(_RANKS)
        return ends, ends and not _only_loses_digits(outcome), order, verdict is Verdict.PASS and bool(outcome.details)

    worse = max(first, second, key=rank)
    for name in ("forward", "backward"):
        if seen := [each.details[name] for each in (first, second) if name in each.details]:
            worse.details[name] = {key: max(each[key] for each in seen) for key in seen[0]}
    return worse
