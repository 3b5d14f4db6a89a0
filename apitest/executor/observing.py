"""Runs calls of one API in Paddle alone, to see which kernels, operators and Python files they reach."""

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor.checker import Checker


def perform(checker: Checker, api: str, lines: list[str]) -> Outcome:
    from apitest.executor.sides import paddle_kernels, paddle_python
    from apitest.executor.sides.paddle import find

    if (target := find(api.partition(" ")[0])) is None:
        return Outcome(Verdict.UNSUPPORTED, Role.CONFIG.value)
    within: dict[str, set[str]] = {"": set()}
    ran: set[paddle_python.Function] = set()
    returned, spent = 0, False
    for line in lines:
        call = parse(line)
        if catalog.refusal(call) or isinstance(case := checker.draws(call, line).case(), Outcome):
            continue
        sparse = any(item.sparse for item in case.inputs)
        with paddle_kernels.watching_operators(within, sparse), paddle_python.watching(ran):
            outcome = checker.passes.alone(case, Role.SUBJECT)
            if checker.sides.options.order == 2 and outcome.verdict is Verdict.UNCHECKED:
                checker.passes.alone(case, Role.SUBJECT, order=2)
        returned += outcome.verdict is Verdict.UNCHECKED
        spent |= bool(case.entry and case.entry.overruns) or outcome.verdict in (Verdict.OOM, Verdict.DEVICE_ERROR)
    checker.sides.announce(Role.CONFIG.value)
    named, files = paddle_python.reached(api, target, ran)
    seen = {"ran": sorted(within.pop("")), "named": sorted(named), "files": sorted(files), "returned": returned}
    seen["within"] = {operator: sorted(names) for operator, names in within.items()}
    return Outcome(Verdict.PASS, Role.JUDGE.value, details={"seen": seen, "spent": spent})
