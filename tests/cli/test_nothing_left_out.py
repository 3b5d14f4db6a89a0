"""No file, option or verdict is dropped without a word."""

import bz2
import gzip
import json
import lzma

import pytest
import typer

from apitest.cli import application
from apitest.runs.gates.gate import Review
from apitest.store import retests
from tests.support.stored import NO_KERNEL, PASS, RAISED, WRONG, line

OUTCOMES = {line("exp"): WRONG, line("sin"): RAISED, line("abs"): PASS, line("tan"): PASS}


def status(desk, name):
    return json.loads(desk("status", name, "--json").out)


def test_a_folders_packed_files_are_read_and_all_its_others_are_named(desk, office):
    (desk.folder / "f/sub/deep").mkdir(parents=True)
    packers = {"a.txt": bytes, "b.txt.xz": lzma.compress, "c.TXT.GZ": gzip.compress, "c.txt.bz2": bz2.compress}
    others = ["f/<d>.log", "f/sub/deep/e.txt", "f/.hidden.txt"]
    for size, (name, pack) in enumerate(packers.items(), 1):
        desk.write(f"f/{name}", pack(line("abs", size).encode()))
    for name in others:
        desk.write(name, line("exp"))
    assert "Passed over 3 files" in desk("enqueue", "f", "--name", "r").err
    office.work()
    assert (status(desk, "r")["finished"], status(desk, "r")["passed_over"]) == (4, others)

    note = f"Passed over 3 files: {', '.join(others)}. A folder gives only its own *.txt files"
    assert note in desk("wait", "r").out and note in desk("report", "r").out
    desk("report", "r", "--html", "r.html", "--junit", "r.xml")
    assert all(note.replace("<d>", "&lt;d&gt;") in desk.read(name) for name in ("r.html", "r.xml"))
    assert "f/sub/deep/e.txt" in desk("lint", "f").err

    desk("enqueue", "f/**/*.txt", "--name", "r")
    office.work()
    assert "Passed over 2 files" in desk("wait", "r", code=1).out


def test_repeated_shards_add_up(desk):
    source = desk.write("a.txt", "\n".join(line("abs", size) for size in range(1, 21)))
    desk("enqueue", source, "--name", "r", "--shard", "1/2", "--shard", "2/4", "--shard", "4/4")
    assert status(desk, "r")["cases"] == 20


def test_repeated_groups_devices_known_failures_and_reports_add_up(desk):
    desk.store("r", OUTCOMES)
    first, second = (
        json.loads(row)["group"] for row in desk("results", "r", "--groups", "--format", "jsonl").out.splitlines()
    )
    chosen = ("--group", first, "--group", second, "--device", "cpu", "--device", "gpu")
    assert desk("results", "r", *chosen, "--format", "lines").out.splitlines() == [line("exp"), line("sin")]

    known = ("--known", desk.write("1.txt", f"{first} # one"), "--known", desk.write("2.txt", f"{second} # two"))
    desk("enqueue", line("abs"), "--name", "r", *known)
    desk("wait", "r", "--junit", "1.xml", "--junit", "2.xml")
    assert desk.read("1.xml") == desk.read("2.xml") and desk.read("1.xml").count("(known: ") == 2
    desk("report", "r", *(word for n in "12" for word in ("--html", f"{n}.html", "--save-baseline", f"{n}.base")))
    assert desk.read("1.html") == desk.read("2.html") and desk.read("1.base") == desk.read("2.base")
    assert "two kinds of report" in desk("report", "r", "--html", "x", "--junit", "./x", code=2).err


def test_repeated_baselines_add_up_and_excuse_only_what_none_of_them_disputes(desk):
    desk.store("r", OUTCOMES)
    for name, case, outcome in [("1", "exp", WRONG), ("2", "sin", RAISED), ("3", "sin", PASS), ("4", "sin", NO_KERNEL)]:
        desk.store(name, {line(case): outcome})
    desk("wait", "r", "--baseline", "1", "--baseline", "2")
    for order in ("132", "123", "142"):
        desk("wait", "r", *(f"--baseline={name}" for name in order), code=1)


@pytest.mark.parametrize("name", ["run", "retest", "fuzz", "results", "worker", "repro"])
def test_every_option_that_does_not_add_up_warns_when_it_is_repeated(desk, name):
    options = [
        each for each in typer.main.get_command(application()).commands[name].params if each.param_type_name == "option"
    ]
    flags = [each.opts[0] for each in options if not each.is_flag]
    warned = desk(name, *(word for flag in flags * 2 for word in (flag, "1")), "--help").err
    assert [flag for flag in flags if f" {flag} is given 2 times" in warned] == [
        each.opts[0] for each in options if not (each.is_flag or each.multiple)
    ]


def test_a_flag_of_paddle_that_is_set_twice_warns(desk):
    assert "FLAGS_x is given different" in desk("enqueue", line("abs"), "--env", "FLAGS_x=1", "--env", "FLAGS_x=2").err


def test_a_part_of_a_run_replaces_no_baseline(desk):
    desk.store("whole", OUTCOMES)
    desk("report", "whole", "--save-baseline", "base")
    whole = desk.read("base")
    desk.store("part", OUTCOMES | {line("tan"): None})
    desk("enqueue", line("abs"), "--name", "part")
    desk("cancel", "part")
    assert "part is cancelled" in desk("report", "part", "--save-baseline", "base", code=3).err
    assert desk.read("base") == whole
    assert "not all of its cases" in desk("results", "part", "--format", "jsonl").err
    desk.store("shard", {line("abs"): PASS})
    assert "base had 3 cases that the run shard lacks" in desk("report", "shard", "--save-baseline", "base").err


def test_a_retest_that_takes_the_failures_back_while_they_are_read_makes_no_run_green(desk, monkeypatch):
    run, review = desk.store("r", OUTCOMES), Review.of

    def after_a_retest(*arguments):
        with desk.database.write() as conn:
            retests.withdraw(conn, run.id, [0, 1])
        return review(*arguments)

    monkeypatch.setattr(Review, "of", after_a_retest)
    desk("wait", "r", code=3)
