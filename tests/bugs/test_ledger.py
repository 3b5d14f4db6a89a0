"""The list of bugs, from stored verdicts."""

import csv
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from apitest.bugs import choosing, editing, ledger
from apitest.core.findings import Finding, FindingKind
from apitest.core.settings import Settings
from apitest.core.verdicts import Flaky, Outcome, Verdict
from apitest.runs import recording
from tests.support.stored import CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

on_both = pytest.mark.parametrize("team", ["sqlite", "postgres"], indirect=True)
EXP, BIG_EXP, SIN, COS = line("exp"), line("exp", 9), line("sin"), line("cos")
REFUSED = Outcome(Verdict.INVALID, "subject.forward", "ValueError: no")


def crash_in(frame):
    return replace(CRASH, output=f"C++ Traceback (most recent call last):\n---\n0   void {frame}<float>(int)\n")


@on_both
def test_a_bug_is_fixed_only_when_all_its_cases_have_passed_and_then_it_can_return(team):
    team.night({BIG_EXP: WRONG, EXP: WRONG, SIN: PASS}, build="paddle=1@a")
    [bug] = team.bugs()
    assert (bug["title"], bug["severity"], bug["line"]) == ("paddle.exp: output 0 has wrong values", "wrong", EXP)
    team.night({SIN: PASS})
    team.night({EXP: NO_KERNEL, BIG_EXP: REFUSED})
    team.night({EXP: PASS, BIG_EXP: PASS}, atol=1e9)
    team.night({EXP: PASS, BIG_EXP: PASS}, check="smoke")
    assert team.bug(1)["failing"] == 2
    team.night({EXP: PASS, BIG_EXP: WRONG}, build="paddle=2@b")
    assert [team.bug(1)[field] for field in ("state", "failing", "line")] == ["open", 1, BIG_EXP]
    team.night({BIG_EXP: PASS}, build="paddle=3@c")
    assert team.states() == {1: "fixed"}
    team.night({line("exp", 20): WRONG}, build="paddle=4@d")
    bug = team.bug(1)
    assert [bug[field] for field in ("state", "first_build", "last_build")] == ["open", "paddle=1@a", "paddle=4@d"]
    assert [(each["kind"], each["build"][7]) for each in bug["history"]] == [
        ("new", "1"),
        ("fixed", "3"),
        ("returned", "4"),
    ]
    assert bug["line"] == line("exp", 20)


def test_a_refusal_mends_a_crash_on_an_invalid_call_and_luck_mends_no_flaky_one(team):
    team.night({EXP: replace(CRASH, details={"ruled_out": True}), SIN: replace(CRASH, flaky=Flaky.UNEXPLAINED)})
    team.night({EXP: REFUSED, SIN: PASS})
    assert [(bug["severity"], bug["state"]) for bug in team.bugs()] == [("crash", "open"), ("invalid-crash", "fixed")]
    team.night({SIN: PASS}, build="paddle=4@d")
    assert team.bugs("--state", "open") == []


def test_groups_with_one_evident_cause_are_one_bug_also_across_runs(team):
    kernel, allocator = crash_in("phi::QrGradKernel"), crash_in("paddle::memory::Free")
    team.night(
        {
            EXP: kernel,
            SIN: allocator,
            COS: allocator,
            line("tanh"): WRONG,
            "paddle.tanh(": Outcome(Verdict.BAD_CONFIG, "config", "no"),
        }
    )
    team.night({line("abs"): kernel, line("tanh_"): WRONG, line("Tensor.tanh", 2): RAISED, line("tan"): WRONG})
    assert apis_by_bug(team) == ["Tensor.tanh", "abs exp", "cos", "sin", "tan", "tanh tanh_"]


def hunted(outcome, shrunk, *kernels, **details):
    launches = [[kernel, "float64", 0] for kernel in kernels]
    return {shrunk: replace(outcome, details=outcome.details | details | {"shrunk": shrunk, "kernels": launches})}


def apis_by_bug(team):
    return sorted(" ".join(bug["apis"]).replace("paddle.", "") for bug in team.bugs())


def test_a_call_joins_the_bug_of_a_kernel_that_shows_its_unusual_fault_alone(team):
    team.night(
        hunted(WRONG, line("norm"), "p_norm", "p_norm_grad", error=1e-7)
        | hunted(WRONG, line("dist"), "subtract", "p_norm", error=1e-7)
        | hunted(WRONG, line("hypot"), "subtract", "sqrt", error=1e-7)
        | hunted(WRONG, EXP, "exp")
        | hunted(WRONG, line("logsumexp"), "exp", "log")
    )
    team.night(hunted(WRONG, line("pdist"), "gather", "p_norm", error=1e-7))
    assert apis_by_bug(team) == ["dist norm pdist", "exp", "hypot", "logsumexp"]


def raised(words):
    return replace(RAISED, message=f"ValueError: {words} (at /paddle/paddle/phi/core/dense_tensor.cc:153)")


def test_a_general_check_joins_only_calls_that_reach_it_through_one_kernel(team):
    null = raised("a pointer is null")
    team.night(
        hunted(null, line("matmul"), "matmul")
        | hunted(null, line("inner"), "transpose", "matmul")
        | hunted(null, line("trace"), "trace")
        | hunted(null, line("outer"), "reshape", "multiply")
    )
    assert apis_by_bug(team) == ["inner matmul", "outer", "trace"]


def test_crashes_outside_a_kernel_are_one_bug_under_one_backward_step(team):
    def under(step):
        frames = f"0   {step}GradNode::operator()()\n1   ParseDataType()\n2   paddle::Tensor::type() const\n"
        return replace(CRASH, output=f"C++ Traceback (most recent call last):\n---\n{frames}")

    team.night({EXP: under("Broadcast"), SIN: under("Broadcast"), COS: under("Meshgrid")})
    assert apis_by_bug(team) == ["cos", "exp sin"]


def test_a_gradient_that_is_wrong_in_two_ways_is_one_bug_unless_they_need_other_tensors(team):
    def gradient(kind):
        return Outcome.of(Verdict.MISMATCH, Finding(kind, "gradient of x"))

    team.night(
        hunted(gradient(FindingKind.VALUES), EXP)
        | hunted(gradient(FindingKind.MISSING), line("exp_"))
        | hunted(gradient(FindingKind.SHAPE), line("Tensor.exp", 0))
    )
    assert apis_by_bug(team) == ["Tensor.exp", "exp exp_"]


def test_exceptions_of_a_hunt_are_one_bug_only_if_their_shrunk_lines_need_the_same(team):
    team.night(
        hunted(raised("x has no memory"), line("exp", 0))
        | hunted(raised("the output has no memory"), line("exp_", 0))
        | hunted(raised("a pointer is null"), line("sin", 0))
        | hunted(raised("a pointer is null"), line("sinh", 0))
        | hunted(raised("a pointer is null"), line("cos", 1))
        | hunted(raised("something else"), line("sin_", 1))
    )
    assert apis_by_bug(team) == ["cos", "exp exp_", "sin sinh", "sin_"]


@on_both
def test_bugs_outlive_their_runs(team):
    team("delete", team.night({EXP: WRONG, BIG_EXP: WRONG}))
    assert team("bugs", "show", 1, "--lines").out.splitlines() == [EXP, BIG_EXP]
    assert "paddle=3.3.1" in team("bugs", "show", "#1").out
    team.night({EXP: PASS, BIG_EXP: PASS})
    assert team.states() == {1: "fixed"}


def test_bisect_and_repro_find_a_bug_by_its_number_even_without_its_run(team):
    name = team.night({BIG_EXP: WRONG, EXP: WRONG}, code=1, seed=3)
    assert choosing.stored(team.database, None, "1").stored.case == EXP
    team("delete", name)
    target = choosing.stored(team.database, None, "1")
    assert (target.line, target.options.seed) == (EXP, 3)


def test_the_list_has_the_worst_first_and_can_be_filtered(team):
    first = team.night({EXP: RAISED, SIN: WRONG, line("tan"): Outcome(Verdict.NOT_REFUSED, "judge")})
    team.night({COS: CRASH}, series="nightly")
    team("bugs", "set", 1, "--owner", "Ann", "--state", "Accepted")

    def apis(*filters):
        return [bug["apis"][0][7:] for bug in team.bugs(*filters)]

    assert apis() == ["cos", "sin", "exp", "tan"]
    assert apis("--owner", "ann") == apis("--state", "accepted,fixed") == apis("--api", "*.s*") == ["sin"]
    assert apis("--series", "nightly") == apis("--severity", "crash") == apis("--search", "sigsegv COS") == ["cos"]
    assert apis("--run", first, "--owner", "") == ["exp", "tan"]


@on_both
def test_what_a_person_set_stays_and_stays_text(team):
    title = "=cmd|' <b>'; DROP TABLE bugs; -- [red]%s 错"
    team.night({EXP: WRONG})
    team("bugs", "set", 1, "--title", title, "--severity", "precision", "--link", "https://example.org/1?a=1&b")
    team.night({EXP: WRONG, line("exp_"): WRONG})
    assert title in team("bugs").out and title in team("bugs", "show", 1).out
    [row] = csv.DictReader(team("bugs", "--format", "csv").out.splitlines())
    assert (row["title"], row["severity"], row["link"]) == (f"'{title}", "precision", "https://example.org/1?a=1&b")
    team("bugs", "set", 1, "--title", "", "--severity", "", "--link", "")
    assert [team.bug(1)[field] for field in ("title", "severity", "link")] == [
        "paddle.exp: output 0 has wrong values",
        "wrong",
        None,
    ]


def test_bad_input_is_named_and_changes_nothing(team):
    team.night({EXP: WRONG, SIN: WRONG})
    before = team.bug(1)
    for arguments, said in {
        "show 99": "there is no bug '99'",
        f"show {'9' * 30}": "there is no bug",
        "set 0123456789 --owner x": "there is no bug",
        "set 1": "say what to change",
        "set 1 --owner x --state done": "none of open, accepted, fixed",
        "set 1 --state fixed": "only when its cases pass",
        "set 1 --state accepted --link javascript:alert(1)": "starts with http",
        "set 1 --severity none": "none of crash, wrong",
        "set 1 --owner \x1b[2J": "printable",
        f"set 1 --title {'x' * 301}": "up to 300",
        "--owner x set 1 --state accepted": "go after that word",
        "--state closed": "none of open",
        "--series weekly": "no series named 'weekly'",
        "--run lost": "no run named",
        "merge 1": "name the bug to keep",
        "merge 1 2 99": "there is no bug",
        "merge 1 1": "one bug already",
        "merge --undo 2": "was not merged",
    }.items():
        assert said in team("bugs", *arguments.split(), code=2).err
    assert team.bug(1) == before


@on_both
def test_people_and_processes_at_once_lose_and_double_nothing(team):
    team.night({EXP: WRONG})

    def work(number):
        recording.catch_up(team.database, Settings())
        values = {"link": "https://example.org"} if number == 0 else {"owner": f"p{number}"}
        with team.database.write() as conn:
            editing.set_fields(conn, 1, values, "someone")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    bug = team.bug(1)
    owners = [each["text"].split()[1::2] for each in bug["history"] if each["text"].startswith("owner")]
    assert [old for old, _ in owners] + [bug["owner"]] == ["none"] + [new for _, new in owners]
    assert (len(team.bugs()), len(bug["history"]), bug["link"]) == (1, 5, "https://example.org")


def test_a_stale_form_overwrites_nothing(team):
    team.night({EXP: WRONG})
    team("bugs")
    with team.database.read() as conn:
        seen = editing.shown(ledger.detail(conn, 1).bug)
    team("bugs", "set", 1, "--owner", "ann")
    with team.database.write() as conn:
        assert editing.set_fields(conn, 1, seen | {"state": "accepted"}, "bob", seen).owner == "ann"
    with pytest.raises(editing.Conflict, match="'ann' meanwhile"), team.database.write() as conn:
        editing.set_fields(conn, 1, seen | {"owner": "bob"}, "bob", seen)


@on_both
def test_merged_bugs_are_fixed_together_and_can_be_parted(team):
    team.night({EXP: CRASH, SIN: WRONG, line("sin_"): WRONG})
    team("bugs", "set", 2, "--owner", "ann")
    team("bugs", "merge", 1, 2)
    team.night({EXP: PASS})
    assert team.states() == {1: "open"} and team.bug(2)["id"] == 1
    team("bugs", "merge", "--undo", 2)
    assert team.states() == {1: "fixed", 2: "open"} and team.bug(2)["owner"] == "ann"
    team("bugs", "merge", "--undo", team.bug(2)["groups"][1]["id"])
    assert [team.bug(number)["apis"] for number in (2, 3)] == [["paddle.sin"], ["paddle.sin_"]]


def test_any_merges_undone_in_any_order_give_the_same_bugs_back(team):
    team.night({line(name): WRONG for name in ("exp", "sin", "cos", "tan", "abs", "log")})
    before, draw = team.bugs(), random.Random(19)
    for _ in range(5):
        live, merged = [bug["id"] for bug in before], []
        with team.database.write() as conn:
            while len(live) > 1:
                merged.append(live.pop(draw.randrange(len(live))))
                whole = editing.merge(conn, draw.choice(live), merged[-1], "ann")
            assert whole.cases == len(before)
            for number in draw.sample(merged, len(merged)):
                editing.unmerge(conn, number, "ann")
                assert sum(bug.cases for bug in ledger.search(conn)[0]) == len(before)
        assert team.bugs() == before


def test_an_accepted_bug_excuses_its_own_groups_until_it_is_fixed(team):
    name = team.night({EXP: WRONG}, code=1)
    team("wait", name, "--known-bugs", code=1)
    team("bugs", "set", 1, "--state", "accepted")
    team("wait", name, code=1)
    assert "Excused by accepted bugs" in team("wait", team.night({BIG_EXP: WRONG}), "--known-bugs").out
    team("wait", team.night({line("exp_"): WRONG}), "--known-bugs", code=1)
    team.night({EXP: PASS, BIG_EXP: PASS})
    assert "1 returned (1)" in team("wait", team.night({EXP: WRONG}), "--known-bugs", code=1).out
