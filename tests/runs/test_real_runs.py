"""Gates and retests on real executors, under both dispatchers. The tests share runs, in the order of a CI job's day."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.plugins.fault_kinds import Fault
from tests.support.stored import line

PLUGINS = ("--plugin", "faults", "--plugin", "switched")
OLD_FAILURES = [Fault.WRONG.line(1), Fault.WRONG.line(2), Fault.SEGFAULT.line()]
EXP = [line("exp", size) for size in (30, 2, 7)] + ['paddle.exp(Tensor([3, 3],"float64"), )']
SIN = line("sin", 5)
LINES = [*OLD_FAILURES, *EXP, SIN, line("tanh", 4), line("abs", 4)]


def marked(path, tag):
    return {case.get("name") for case in ElementTree.parse(path).iter("testcase") if case.find(tag) is not None}


@pytest.fixture(scope="module")
def gated(either):
    either.run(LINES, *PLUGINS, name="base", code=1)
    either("report", "base", "--save-baseline", "base.txt", code=0)
    return either


def test_an_unchanged_paddle_is_green_against_a_baseline_with_failures(gated):
    gated.run(LINES, *PLUGINS, "--baseline", "base.txt", "--junit", "out/same.xml", code=0)
    assert marked(gated.folder / "out/same.xml", "failure") == set()
    assert marked(gated.folder / "out/same.xml", "skipped") == set(OLD_FAILURES)


def test_a_planted_fault_fails_exactly_its_cases_and_a_retest_clears_it_once_mended(gated):
    switch = gated.folder / "exp-is-wrong"
    switch.touch()
    results = gated.run(LINES, *PLUGINS, "--baseline", "base", "--junit", "red.xml", name="red", code=1)
    switch.unlink()
    assert marked(gated.folder / "red.xml", "failure") == set(EXP)
    assert marked(gated.folder / "red.xml", "skipped") == set(OLD_FAILURES)
    (group,) = {results[case]["group"] for case in EXP}
    assert f"{group}  mismatch  paddle.exp  4 cases  (passed before)" in gated.last.stdout + gated.last.stderr

    gated("retest", "red", "--group", group, code=0)
    again = gated.results("red")
    assert {again[case]["verdict"] for case in EXP} == {"pass"}
    assert {case: again[case] for case in LINES if case not in EXP} == {c: results[c] for c in LINES if c not in EXP}
    assert gated.results("red", "--history") == {case: results[case] for case in EXP}
    assert gated.status("red")["verdicts"] == {"pass": 7, "mismatch": 2, "crash": 1}


def test_a_case_that_fails_in_one_of_its_repeats_fails_and_is_flaky(gated):
    (gated.folder / "sin-is-wrong-once").touch()
    gated("retest", "base", "--api", "*.sin,*.abs", "--as", "thrice", "--repeat", 3, "--seed", 5, code=1)
    results = gated.results("thrice")
    assert {case: (row["verdict"], row["flaky"]) for case, row in results.items()} == {
        SIN: ("mismatch", True),
        line("abs", 4): ("pass", False),
    }
    assert results[SIN]["details"]["repeats"] == ["mismatch", "pass", "pass"]
    assert results[SIN]["settings"] == {"seed": 5, "judge": 2}
    history = gated("results", "thrice", "--history", "--format", "jsonl", code=0).stdout.splitlines()
    assert [json.loads(row)["verdict"] for row in history] == ["pass"] * 4
    status = gated.status("thrice")
    assert (status["verdicts"], status["flaky"], status["failing"]) == ({"pass": 1, "mismatch": 1}, 1, 1)
