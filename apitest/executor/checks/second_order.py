"""`--order 2`: a case whose outputs are the first gradients, so that the usual judgement holds their gradients."""

from dataclasses import replace

from apitest.cases.model import TensorSpec
from apitest.core import framework_messages
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checks import accuracy
from apitest.executor.compare.values import dtype_name
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Side
from apitest.executor.sides.pair import Sides

# A second derivative has several products of the first one's terms.
_TERMS = 16


def case_of(side: Side, case: Case) -> Case | None:
    """None if the call has no gradient. The gradients that are fed to its outputs become inputs."""
    first = case.copied()
    gradients = side.run(first).gradients
    second = case.copied()
    second.id = f"{case.id}-order2"
    second.firsts = [at for at, each in gradients.items() if each is not None and each.numel()]
    for at, fed in first.fed.items():
        item = Input(TensorSpec(tuple(fed.shape), dtype_name(fed)), len(second.inputs), "", at, f"dout{at}")
        item.value, item.wants_grad, item.hidden = fed, True, True
        second.inputs.append(item)
        second.weights[at] = item
    for item in second.inputs:
        item.order = 2
    if entry := case.entry:
        terms = _TERMS * max((item.spec.numel for item in second.inputs), default=1)
        plain = replace(entry, exact=False, elementwise=False, view=False, signed_zero=False, formula=None, judge=None)
        second.entry = replace(plain, terms=terms, gradient_terms=terms)
    return second if second.firsts and second.weights else None


def check(sides: Sides, case: Case) -> Outcome:
    if not (second := case_of(sides.subject, case)):
        return Outcome(Verdict.PASS, "judge")
    outcome = accuracy.check(sides, second)
    # Where the first gradients agree, both sides have chosen the same of several right answers.
    seconds = [item.gradient_name for item in second.inputs] * (not any(item.planted for item in case.inputs))
    chosen_alike = outcome.finding and outcome.finding.result in seconds
    if outcome.verdict in (Verdict.MISMATCH, Verdict.UNSTABLE) and case.entry and case.entry.judge and not chosen_alike:
        outcome = Outcome.of(Verdict.UNCHECKED, Finding(FindingKind.NOT_UNIQUE))
    if outcome.verdict is Verdict.ERROR and framework_messages.NO_SECOND_GRADIENT.search(outcome.message):
        outcome = Outcome(Verdict.UNSUPPORTED, outcome.stage, outcome.message)
    return second.noted(outcome)
