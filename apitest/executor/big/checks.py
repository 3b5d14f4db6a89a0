"""What each check does with a big case."""

from apitest.core.options import Check
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.big import judging
from apitest.executor.big.case import BigCase
from apitest.executor.checks import CHECKS, stability


def check(big: BigCase) -> Outcome:
    sides, name = big.sides, big.sides.options.check
    if name == Check.ACCURACY:
        return judging.check_accuracy(big)
    if name == Check.STABILITY and sides.has_whole_device:
        return _stability_of_subject(big)
    return CHECKS[name](sides, big.whole(lent=name == Check.SMOKE))


def run_alone(big: BigCase, role: Role) -> Outcome:
    if role is Role.SUBJECT:
        return big.sides.run_alone(big.whole(lent=True), role)
    for piece in big.pieces:
        if (outcome := big.sides.run_alone(big.part(piece), role)).verdict is not Verdict.UNCHECKED:
            break
    return outcome


def _stability_of_subject(big: BigCase) -> Outcome:
    """Without the reference's two runs, which only add figures to the verdict."""
    runs = {}
    for name in ("P1", "P2"):
        runs[name] = judging.run_subject(big)
        if fatal := outcomes.fatal(runs[name].failure):
            return fatal
    outcome = stability.of_runs(big.sides, big.part(big.pieces[0]), runs)
    runs.clear()
    if outcome.verdict is Verdict.PASS and big.sides.options.states_tolerance:
        figures, outcome = outcome.details, judging.check_accuracy(big)
        outcome.details |= figures
    return outcome
