"""What a retest takes and refuses. test_real_runs.py follows it through the executors."""

import json

import pytest
import sqlalchemy as sa

from apitest.store import runs, schema
from tests.support.stored import NO_KERNEL, PASS, RAISED, WRONG, line

OUTCOMES = {line("exp", 1): WRONG, line("exp", 2): PASS, line("sin"): RAISED, line("abs"): NO_KERNEL, line("tan"): None}
QUEUE = ("--pool", "default", "--no-wait")


@pytest.mark.parametrize(
    ("filters", "taken"),
    [
        ((), [line("exp", 1), line("sin")]),
        (("--verdict", "unsupported,error"), [line("sin"), line("abs")]),
        (("--api", "*.exp"), [line("exp", 1), line("exp", 2)]),
        (("--exclude", "*.exp"), [line("sin")]),
    ],
)
def test_the_chosen_verdicts_become_history_and_each_case_is_queued_once(desk, filters, taken):
    desk.store("run", OUTCOMES)
    desk("retest", "run", *filters, *QUEUE)
    assert desk("results", "run", "--history", "--format", "lines").out.splitlines() == taken
    assert json.loads(desk("status", "run", "--json").out)["finished"] == 4 - len(taken)
    with desk.database.read() as conn:
        assert sorted(at for batch in conn.scalars(sa.select(schema.batches.c.positions)) for at in batch) == [
            *range(5)
        ]


def test_a_new_run_has_the_old_settings_but_for_those_given(desk):
    desk.store("run", OUTCOMES, seed=4, atol=0.1, amp=True)
    desk("retest", "run", "--as", "new", "--seed", 0, "--bitwise", *QUEUE)
    with desk.database.read() as conn:
        new = runs.named(conn, "new")
    assert (new.cases, new.options.seed, new.options.atol, new.options.bitwise, new.options.amp) == (
        2,
        0,
        None,
        True,
        True,
    )
    assert desk("results", "run", "--history").out == ""


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("--seed", 1, *QUEUE), 2, "seed: 0, not 1): give --as NEW"),
        ((), 2, "build: paddle=3.3.1@0123456789abcdef"),
        (("--repeat", 2, *QUEUE), 2, "--no-wait"),
        (("--verdict", "crash", *QUEUE), 3, "nothing was run again"),
    ],
)
def test_a_retest_that_cannot_be_done_loses_no_verdict(desk, arguments, code, message):
    desk.store("run", OUTCOMES)
    assert message in desk("retest", "run", *arguments, code=code).err
    assert len(desk("results", "run", "--format", "lines").out.splitlines()) == 4
