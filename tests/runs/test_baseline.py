import json
from dataclasses import replace

import pytest

from apitest.core.verdicts import Flaky, Verdict
from tests.support.stored import CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

STEADY = {line("abs", size): PASS for size in range(1, 5)}
CASE = line("exp")
DIED_ONCE = replace(PASS, message="its executor died once", flaky=Flaky.UNEXPLAINED)
ABSENT = object()


def saved(desk, name, form):
    if form == "file":
        desk("report", name, "--save-baseline", f"{name}.txt")
    elif form == "jsonl":
        desk.write(f"{name}.txt", desk("results", name, "--format", "jsonl").out)
    return name if form == "run" else f"{name}.txt"


CHANGES = [
    (PASS, PASS, None),
    (PASS, replace(PASS, verdict=Verdict.TOLERATED), None),
    (PASS, WRONG, "broke"),
    (PASS, DIED_ONCE, "broke"),
    (PASS, NO_KERNEL, "lost"),
    (PASS, ABSENT, None),
    (ABSENT, WRONG, "new"),
    (ABSENT, NO_KERNEL, None),
    (NO_KERNEL, WRONG, "exposed"),
    (NO_KERNEL, PASS, "gained"),
    (WRONG, WRONG, None),
    (WRONG, RAISED, "changed"),
    (WRONG, replace(WRONG, message="gradient of x has wrong values", details={}), "changed"),
    (WRONG, replace(WRONG, flaky=Flaky.UNEXPLAINED), "changed"),
    (WRONG, replace(WRONG, flaky=Flaky.REFERENCE), None),
    (WRONG, PASS, "fixed"),
    (WRONG, NO_KERNEL, "hidden"),
    (CRASH, replace(CRASH, message="the subject died of SIGABRT"), None),
    (CRASH, DIED_ONCE, None),
    (DIED_ONCE, DIED_ONCE, None),
]


@pytest.mark.parametrize("form", ["run", "file", "jsonl"])
def test_only_a_regression_fails(desk, form):
    for side, name in enumerate(["old", "new"]):
        desk.store(name, {line("exp", n): pair[side] for n, pair in enumerate(CHANGES, 1) if pair[side] is not ABSENT})
    baseline = saved(desk, "old", form)
    rows = map(json.loads, desk("diff", baseline, "new", "--format", "jsonl", code=1).out.splitlines())
    assert {row["case"]: row["change"] for row in rows} == {
        line("exp", n): change for n, (_, _, change) in enumerate(CHANGES, 1) if change
    }
    summary = desk("wait", "new", "--baseline", baseline, code=1).out
    assert "Regressed: 8 cases" in summary
    assert "1 vanished" in summary


def test_a_pass_that_is_no_longer_checked_is_enough_to_fail(desk):
    desk.store("old", STEADY | {CASE: PASS})
    desk.store("new", STEADY | {CASE: NO_KERNEL})
    desk("wait", "new")
    assert "no longer checked" in desk("wait", "new", "--baseline", "old", code=1).out


@pytest.mark.parametrize(
    ("outcomes", "why"),
    [({}, "empty"), ({CASE: NO_KERNEL}, "0 of 1 cases were checked"), (STEADY | {CASE: None}, "incomplete")],
)
def test_a_run_that_shows_nothing_is_never_green(desk, outcomes, why):
    desk.store("old", STEADY | {CASE: NO_KERNEL})
    desk.store("new", outcomes)
    assert why in desk("wait", "new", "--baseline", "old", "--junit", "j.xml", code=3).out
    assert 'errors="1"' in desk.read("j.xml")


def test_min_checked_sets_the_share(desk):
    desk.store("new", STEADY | {CASE: NO_KERNEL})
    desk("wait", "new", "--min-checked", 0.8)
    desk("wait", "new", "--min-checked", 0.81, code=3)
    desk("wait", "new", "--min-checked", "nan", code=2)


def test_a_case_that_waits_for_its_verdict_has_not_vanished(desk):
    desk.store("old", STEADY | {CASE: PASS})
    desk.store("new", STEADY | {CASE: None})
    assert "vanished" not in desk("wait", "new", "--baseline", "old", code=3).out
    desk("diff", "old", "new", code=3)


@pytest.mark.parametrize("form", ["run", "file", "jsonl"])
def test_a_baseline_judged_under_other_settings_is_refused_before_any_work(desk, form):
    desk.store("old", STEADY, atol=0.1, timeout=5)
    baseline = saved(desk, "old", form)
    assert "(atol: 0.1, not None)" in desk("enqueue", CASE, "--name", "new", "--baseline", baseline, code=2).err
    assert "new" not in desk("runs").out
    desk("enqueue", CASE, "--name", "new", "--baseline", baseline, "--atol", 0.1)


def test_a_run_is_not_its_own_baseline(desk):
    desk.store("old", {CASE: WRONG})
    assert "its own baseline" in desk("wait", "old", "--baseline", "old", code=2).err


def test_a_name_of_both_a_run_and_a_file_is_refused(desk):
    desk.store("old", STEADY)
    desk("report", "old", "--save-baseline", "old")
    assert "both a run and a file" in desk("diff", "old", "./old", code=2).err


def test_later_commands_hold_a_run_to_the_gate_that_it_was_started_with(desk):
    desk.store("old", STEADY | {CASE: WRONG})
    desk.store("new", STEADY | {CASE: WRONG})
    desk("enqueue", CASE, "--name", "new", "--baseline", saved(desk, "old", "file"))
    desk("wait", "new")
    (desk.folder / "old.txt").unlink()
    assert "--no-gate" in desk("wait", "new", code=2).err
    desk("wait", "new", "--no-gate", code=1)


def test_a_baseline_file_differs_only_where_verdicts_do(desk):
    desk.store("old", STEADY | {CASE: WRONG})
    desk.store("new", {CASE: PASS} | dict(reversed(STEADY.items())))
    old, new = (desk.read(saved(desk, name, "file")).splitlines() for name in ("old", "new"))
    assert [after.endswith(f" pass - {CASE}") for before, after in zip(old, new, strict=True) if before != after] == [
        True
    ]


def test_a_baseline_saved_on_windows_means_the_same(desk):
    desk.store("old", STEADY | {CASE: WRONG})
    desk.store("new", STEADY | {CASE: WRONG})
    desk.write("crlf.txt", "\ufeff" + desk.read(saved(desk, "old", "file")).replace("\n", " \r\n\r\n"))
    desk("wait", "new", "--baseline", "crlf.txt")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "bad.txt: this baseline is empty"),
        (lambda text: CASE, "bad.txt:1: this is no baseline"),
        (lambda text: text.replace("baseline 1", "baseline 2"), "bad.txt:1: this release reads"),
        (lambda text: text.replace("settings {", "settings {{"), "bad.txt:2: the settings"),
        (lambda text: text.replace("build ", "built "), "bad.txt:3:"),
        (lambda text: text.replace(" pass ", " fine ", 1), "bad.txt:5: 'fine'"),
        (lambda text: text.replace(" pass ", " crash ", 1), "bad.txt:5: a failing case needs"),
        (lambda text: text.replace("end\n", "<<<<<<< HEAD\nend\n"), "bad.txt:9: expected"),
        (lambda text: text.replace("end\n", text.splitlines()[4].replace("pass", "invalid")), "bad.txt:9: the case"),
        (lambda text: text.removesuffix("end\n"), "bad.txt: this baseline is cut short"),
        (lambda text: text + text, "bad.txt:10: nothing may follow"),
        (lambda text: text.encode("utf-16"), "bad.txt: this is not UTF-8"),
        (lambda text: '{"id": "0123456789abcdef0123"}', "bad.txt:1: this is no row"),
    ],
)
def test_a_broken_baseline_is_refused_at_its_place(desk, damage, message):
    desk.store("old", STEADY)
    desk.write("bad.txt", damage(desk.read(saved(desk, "old", "file"))))
    assert message in desk("enqueue", CASE, "--name", "new", "--baseline", "bad.txt", code=2).err
    assert "new" not in desk("runs").out


def test_diff_files_a_fix_under_the_group_that_it_had(desk):
    desk.store("old", {line("exp", 9): RAISED, line("exp", 2): RAISED, line("abs"): PASS})
    desk.store("new", {line("exp", 9): PASS, line("exp", 2): PASS, line("abs"): PASS, line("sin"): PASS})
    shown = desk("diff", "old", "new").out
    assert "FIXED (failed before, and passes): 2 cases in 1 group" in shown
    assert f"ValueError: no\n    {line('exp', 2)}" in shown
    assert "BROKE (passed before): 2 cases in 1 group" in desk("diff", "new", "old", code=1).out
