import json

import pytest

from tests.support.stored import CRASH, PASS, RAISED, WRONG, line

ODD = 'paddle.einsum("a) # b", Tensor([2],"float32"), )'
OUTCOMES = {line("exp", 1): WRONG, line("exp", 2): WRONG, line("sin"): RAISED, ODD: CRASH, line("abs"): PASS}


@pytest.fixture
def rows(desk):
    desk.store("run", OUTCOMES)
    return {row["case"]: row for row in map(json.loads, desk("results", "run", "--format", "jsonl").out.splitlines())}


def test_groups_ids_and_lines_excuse_their_failures_and_no_other(desk, rows):
    entries = [
        f"{rows[line('exp', 1)]['group']}  # off by 1%",
        f"{rows[line('sin')]['id'].upper()}\traises",
        'paddle.einsum("a) # b", Tensor([ 2 ], "float32"))  # dies',
    ]
    desk.write("known.txt", "\ufeff# a comment\r\n\r\n" + "\r\n".join(entries))
    assert "Excused by known.txt: 4 cases in 3 groups" in desk("wait", "run", "--known", "known.txt").out
    desk("report", "run", "--known", "known.txt", "--junit", "j.xml")
    assert desk.read("j.xml").count("(known: off by 1%)") == 2
    for left_out in entries:
        desk.write("known.txt", "\n".join(entry for entry in entries if entry != left_out))
        desk("wait", "run", "--known", "known.txt", code=1)


def test_entries_that_no_longer_fail_are_reported(desk, rows):
    entries = ["0123456789 # gone", f"{line('abs')} # mended", f"{line('tan')} # elsewhere", f"{line('sin')} # stays"]
    shown = desk("wait", "run", "--known", desk.write("known.txt", "\n".join(entries)), code=1).out
    stale = [row for row in shown.splitlines() if row.startswith("No longer fails: known.txt:")]
    assert [row.partition(" (")[2] for row in stale] == [
        "gone); no case of this run fails so.",
        "mended); its verdict is pass.",
        "elsewhere); it is not in this run.",
    ]


def test_a_known_failure_is_no_regression(desk, rows):
    desk.store("old", OUTCOMES | {line("sin"): PASS})
    desk("wait", "run", "--baseline", "old", code=1)
    desk("wait", "run", "--baseline", "old", "--known", desk.write("known.txt", f"{line('sin')} # accepted"))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("0123456789", "no reason"),
        (f"{line('sin')} #", "no reason"),
        ("012345678 # short", "expected a group's id"),
        ("paddle.sin(Tensor([1] # cut", "column"),
        ("paddle.sin # every case", "write a config line"),
    ],
)
def test_a_broken_file_is_refused_at_its_place_before_any_work(desk, entry, message):
    error = desk("enqueue", line("abs"), "--name", "new", "--known", desk.write("k.txt", f"# x\n{entry}"), code=2).err
    assert "k.txt:2: " in error
    assert message in error
    assert "new" not in desk("runs").out


@pytest.mark.parametrize("flag", ["--known", "--baseline", "--junit"])
def test_a_path_that_cannot_be_used_is_refused_before_any_work(desk, flag):
    assert "home" in desk("enqueue", line("abs"), "--name", "new", flag, "home", code=2).err
    assert "new" not in desk("runs").out
