"""What an executor can be asked to do in place of a check."""

from collections.abc import Callable

from apitest.core.verdicts import Outcome
from apitest.executor import canary, coverage, dump, observing, self_test, shapes
from apitest.executor.protocol import Action
from apitest.executor.scripts import drafting, running

# Each takes the checker, and the job's arguments by name.
PERFORMERS: dict[str, Callable[..., Outcome]] = {
    Action.CANARY: canary.perform,
    Action.SELF_TEST: self_test.perform,
    Action.DRAFT_SCRIPT: drafting.perform,
    Action.RUN_SCRIPT: running.perform,
    Action.DUMP: dump.perform,
    Action.LIST_APIS: coverage.perform,
    Action.PARAMETERS: shapes.parameters,
    Action.RUN_SHAPES: shapes.run,
    Action.INFER_SHAPES: shapes.infer,
    Action.OBSERVE: observing.perform,
}
