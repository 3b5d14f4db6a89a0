"""Takes one case from its parsed line to its verdict, inside the executor."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from apitest import catalog
from apitest.cases.model import Call, Program, steps_of
from apitest.core.errors import UsageError
from apitest.core.options import Check, Options
from apitest.core.verdicts import Outcome, Role, Verdict

if TYPE_CHECKING:
    from apitest.executor.draws import Draws


def preload(frameworks: set[str]) -> None:
    """Imports, before any fork, what each executor would otherwise import for itself."""
    modules = [
        "torch",
        "apitest.executor.checks",
        "apitest.executor.draws",
        "apitest.executor.passes",
        *["apitest.executor.sides.paddle"] * ("paddle" in frameworks),
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Paddle warns on import of a compiler cache that it does not need
        for module in modules:
            try:
                importlib.import_module(module)
            except ModuleNotFoundError as error:
                if error.name not in ("torch", "paddle"):
                    raise
                raise UsageError(f"{error.name} is not installed: `apitest doctor` says how to get it") from None
    catalog.entries()
    if "paddle" in frameworks:
        importlib.import_module("apitest.executor.sides.paddle_kernels").all_keys()


class Checker:
    def __init__(self, options: Options, device: str, announce: Callable[[str], None]) -> None:
        preload(options.frameworks)
        for plugin in options.plugins:
            catalog.load_plugin(plugin)
        from apitest.executor.draws import Draws
        from apitest.executor.passes import Passes
        from apitest.executor.sides.pair import Sides

        self._draws = Draws
        self.sides = Sides(options, device, announce)
        self.passes = Passes(self.sides)

    def run(self, call: Call, case_id: str, only: Role | None = None) -> Outcome:
        """With `only`, just that side is run, to see whether it dies or fits by itself."""
        if refusal := catalog.refusal(call):
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG.value, refusal)
        if self.sides.recorded and isinstance(call, Program):
            return Outcome(Verdict.UNCHECKED, "judge", "a recording holds single calls, and no programs")
        draws, options = self.draws(call, case_id), self.sides.options
        if only:
            outcome = draws.each(partial(self.passes.alone, role=only))
            if options.order == 2 and outcome.verdict is Verdict.UNCHECKED:
                draws.each(partial(self.passes.alone, role=only, order=2), again=True)
        else:
            outcome = self._hunted(call, draws) if options.hunt else self._judged(draws)
        return self.sides.late_fault() or outcome

    def _judged(self, draws: Draws) -> Outcome:
        outcome = draws.judged(self.passes.check)
        if self.sides.options.order == 2 and outcome.verdict is Verdict.PASS:
            return draws.judged_again(partial(self.passes.check, order=2))
        return outcome

    def _hunted(self, call: Call, draws: Draws) -> Outcome:
        options, device = self.sides.options, self.sides.subject.setup.device
        if options.subject.partition(":")[0] != "paddle" or options.check == Check.PERFORMANCE:
            outcome = self._judged(draws)
        else:
            from apitest.executor.sides import paddle_kernels

            with paddle_kernels.watching(call, device) as launches:
                outcome = self._judged(draws)
            if launches:
                outcome.details |= {"kernels": launches, "kernels_in_build": paddle_kernels.kernel_count(device)}
        if len(steps_of(call)) < options.steps and outcome.verdict is Verdict.PASS:
            outcome.details["results"] = draws.plan().offered()
        return outcome

    def draws(self, call: Call, case_id: str) -> Draws:
        return self._draws(self.sides, call, case_id)
