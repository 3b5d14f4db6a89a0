"""Takes one case from its parsed line to its verdict, inside the executor."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from apitest import catalog
from apitest.cases.model import Call
from apitest.catalog.kit.signature import Purpose
from apitest.core.errors import UsageError
from apitest.core.options import Check, Options
from apitest.core.verdicts import PASSING, Outcome, Role, Verdict

if TYPE_CHECKING:
    from apitest.executor.draws import Draws
    from apitest.executor.inputs.case import Case


def preload(frameworks: set[str]) -> None:
    """Imports, before any fork, what each executor would otherwise import for itself."""
    modules = [
        "torch",
        "apitest.executor.checks",
        "apitest.executor.draws",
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
    def __init__(self, options: Options, device: str, announce: Callable[[str], None], offloaded: bool = False) -> None:
        preload(options.frameworks)
        for plugin in options.plugins:
            catalog.load_plugin(plugin)
        from apitest.executor.checks import CHECKS
        from apitest.executor.draws import Draws
        from apitest.executor.sides.pair import Sides

        self._check = CHECKS[options.check]
        self._draws = Draws
        self.sides = Sides(options, device, announce, offloaded)

    def run(self, call: Call, case_id: str, only: Role | None = None) -> Outcome:
        """With `only`, just that side is run, to see whether it dies or fits by itself."""
        if refusal := catalog.refusal(call):
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG.value, refusal)
        draws = self.draws(call, case_id)
        if only:
            outcome = draws.each(partial(self._alone, role=only))
        else:
            outcome = self._hunted(call, draws) if self.sides.options.hunt else draws.judged(self.check)
        return self.sides.late_fault() or outcome

    def _alone(self, case: Case, role: Role) -> Outcome:
        from apitest.executor.inputs.case import TURNS

        outcome = self.sides.run_alone(case, role)
        for turn in range(1, len(TURNS)) if case.purpose is Purpose.LAYER else ():
            self.sides.run_alone(case.at(turn), role)
        return outcome

    def _hunted(self, call: Call, draws: Draws) -> Outcome:
        options, device = self.sides.options, self.sides.subject.setup.device
        if options.subject.partition(":")[0] != "paddle" or options.check == Check.PERFORMANCE:
            return draws.judged(self.check)
        from apitest.executor.sides import paddle_kernels

        with paddle_kernels.watching(call, device) as launches:
            outcome = draws.judged(self.check)
        if launches:
            outcome.details |= {"kernels": launches, "kernels_in_build": paddle_kernels.kernel_count(device)}
        return outcome

    def draws(self, call: Call, case_id: str) -> Draws:
        return self._draws(self.sides, call, case_id)

    def check(self, case: Case) -> Outcome:
        """A layer is called several times, and the first call that does not pass gives the verdict."""
        from apitest.executor.inputs.case import TURNS

        outcome = self._check_once(case)
        for turn in range(1, len(TURNS)) if case.purpose is Purpose.LAYER else ():
            if outcome.verdict not in PASSING or self.sides.options.check == Check.PERFORMANCE:
                break
            if (outcome := self._check_once(case.at(turn))).verdict not in PASSING:
                outcome.message += f"\n{TURNS[turn]}"
                outcome.details["turn"] = turn
        return outcome

    def _check_once(self, case: Case) -> Outcome:
        self.sides.subject.suspect = False
        outcome = self._check(self.sides, case)
        # Only an accuracy check that passes shows that the kernel kept within its buffers.
        if self.sides.subject.suspect and (outcome.verdict, self.sides.options.check) != (Verdict.PASS, Check.ACCURACY):
            outcome.details["spent"] = True
        return outcome
