"""comp/: the class of a stability check's case in each of its comparisons."""

from apitest.core.results import Result
from apitest.core.verdicts import Verdict
from apitest.reports.log_folder.classes import OF_VERDICT, TORCH_ERROR

FOLDER = "comp"
_PASS, _BITWISE = OF_VERDICT[Verdict.PASS], OF_VERDICT[Verdict.UNSTABLE]
# Each dimension's pairs of runs, and the verdicts that are found by comparing them.
_DIMENSIONS: dict[str, tuple[tuple[str, ...], tuple[Verdict, ...]]] = {
    "accuracy": (("P1T1", "P2T2", "P1T2", "P2T1"), (Verdict.MISMATCH, Verdict.TOLERATED)),
    "paddle_stable": (("P1P2",), (Verdict.UNSTABLE,)),
    "torch_stable": (("T1T2",), ()),
}


def classes_of(result: Result) -> dict[str, str]:
    """By dimension. One in which nothing was compared is left out."""
    pairs, found = result.details.get("pairs"), {}
    if pairs is None:
        return {}
    in_gradient = result.details.get("where", "").startswith("gradient") or result.stage.endswith("backward")
    for name, (compared, verdicts) in _DIMENSIONS.items():
        for backward in (False, True):
            dimension = name + "_backward" * backward
            gaps = [pairs[key][0] for pair in compared if (key := pair + "B" * backward) in pairs]
            # A gap shows neither a wrong shape nor the sign of a zero, so the verdict is asked as well.
            if result.verdict in verdicts and (in_gradient == backward or any(gaps)):
                found[dimension] = OF_VERDICT[Verdict(result.verdict)]
            elif any(gaps):
                found[dimension] = TORCH_ERROR if name == "torch_stable" else _BITWISE
            elif gaps:
                found[dimension] = _PASS
    return found
