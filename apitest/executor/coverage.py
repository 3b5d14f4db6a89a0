"""Lists the catalog beside the installed Paddle's operators."""

from apitest import catalog
from apitest.catalog import Entry
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checker import Checker

_PUBLIC = (
    *("", ".Tensor", ".nn.functional", ".linalg", ".fft", ".signal", ".vision.ops", ".geometric"),
    *(".incubate.nn.functional", ".sparse", ".sparse.nn.functional"),
)


def _operators() -> set[str]:
    from apitest.executor.sides.paddle import find, is_operator

    found = set()
    for namespace in (f"paddle{each}" for each in _PUBLIC):
        owner = find(namespace)
        for api in (f"{namespace}.{name}" for name in getattr(owner, "__all__", None) or dir(owner)):
            function = find(api)
            if callable(function) and not catalog.refusal(api) and (catalog.lookup(api) or is_operator(api, function)):
                found.add(api)
    return found


def _judged_by(entry: Entry) -> str:
    if entry.shape_only:
        return "shape and dtype"
    if entry.judge:
        return "statistics" if entry.random else "properties"
    return "equality" if entry.exact else "tolerance"


def _row(api: str) -> dict[str, str | None]:
    entry = catalog.lookup(api)
    if entry is None:
        return {"api": api, "family": None}
    family = entry.function.__module__.removeprefix("apitest.catalog.")
    return {"api": api, "family": family, "judged_by": _judged_by(entry)}


def perform(checker: Checker) -> Outcome:
    apis = {*catalog.entries(), *(_operators() if "paddle" in checker.sides.options.frameworks else ())}
    return Outcome(Verdict.PASS, "judge", details={"rows": [_row(api) for api in sorted(apis)]})
