import csv
import json
from dataclasses import replace

import pytest
from hypothesis import given, strategies

from apitest.cases.sources import api_of
from apitest.core import framework_messages, group_ids, wording
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from tests.support.stored import CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

EXP = line("exp")
EMPTY = 'paddle.exp(Tensor([3, 0],"float32"), )'
NAN = {"kind": FindingKind.FINITENESS, "actual": "nan", "expected": "1.0"}


def group(outcome, case=EXP, **changes):
    return group_ids.group_id(api_of(case), case, replace(outcome, **changes))


def wrong(case=EXP, **changes):
    return group(Outcome.of(Verdict.MISMATCH, replace(WRONG.finding, **changes)), case)


def trace(*frames):
    numbered = "".join(f"{number}   {frame}\n" for number, frame in enumerate(frames))
    return f"-----\nC++ Traceback (most recent call last):\n-----\n{numbered}\n-----\nError Message Summary:\n"


def test_an_id_is_the_same_in_every_release():
    assert [group(WRONG), group(RAISED, message="shape [2, 3] of float32 at 0x7f")] == ["e13fcceeff", "054a84beb0"]


@pytest.mark.parametrize("kind", FindingKind)
def test_rewording_a_message_changes_no_id(kind, monkeypatch):
    finding = Finding(kind, "output 0", "subject", "x", actual="nan", expected="1", error=1, allowance=0.5)
    before = Outcome.of(Verdict.MISMATCH, finding)
    monkeypatch.setitem(wording.HEADLINES, kind, "other words")
    monkeypatch.setitem(wording.SIDES, "subject", "Paddle")
    after = Outcome.of(Verdict.MISMATCH, finding)
    assert after.message != before.message and group(after) == group(before)
    assert Finding.read(json.loads(json.dumps(after.details))) == finding


@given(strategies.lists(strategies.integers(-1, 10**12)), strategies.floats(), strategies.integers(0, 2**64))
def test_numbers_shapes_addresses_and_places_in_the_source_are_no_part_of_a_cause(shape, value, address):
    template = "ValueError: got {} or {} of {}, eps {}, at {:#x} (at /src/{}/a.cc:{})\n  [Hint: {}]"
    message = template.format(shape, (*shape,), "bfloat16", value, address, address, len(shape), value)
    assert group(RAISED, message=message) == group(RAISED, message=template.format([1], (), "int8", 1, 1, "b", 1, ""))


@pytest.mark.parametrize(
    "other",
    [
        lambda: group(WRONG, line("sin")),
        lambda: group(WRONG, line("exp_")),
        lambda: group(WRONG, stage="subject.backward"),
        lambda: wrong(result="gradient of x"),
        lambda: wrong(**NAN),
        lambda: wrong(error=1e-8, allowance=1e-13),
        lambda: group(WRONG, EMPTY),
    ],
)
def test_another_bug_is_another_group(other):
    assert other() != group(WRONG)


def test_a_method_shares_the_group_of_its_function_but_custom_operators_share_none():
    assert group(WRONG, line("Tensor.exp")) == group(WRONG)
    custom = 'paddle._C_ops._run_custom_op("{}", Tensor([1],"float32"), )'
    assert group(WRONG, custom.format("one")) != group(WRONG, custom.format("other"))


def test_unwritten_memory_is_one_bug_whatever_it_holds():
    assert wrong(EMPTY, result="gradient of y", **NAN) == wrong(EMPTY, result="gradient of x")


def test_a_crash_goes_by_its_innermost_frames_whatever_their_types():
    kernel = "void phi::{}Kernel<{}, phi::CPUContext>(phi::CPUContext const&, std::vector<int, std::allocator<int> >)"

    def crash(name, dtype, *deeper):
        return group(CRASH, output=trace("egr::Run(bool)", "api::run(int)", kernel.format(name, dtype), *deeper))

    assert crash("Take", "float") == crash("Take", "phi::dtype::complex<double>", "cblas_zgemm")
    assert crash("Take", "float") != crash("Put", "float")
    frames = framework_messages.crash_frames(
        trace("a()", "Node::operator()(int)", "void phi::copy<int>(int)", "std::at(long) const")
    )
    assert frames == ["phi::copy", "Node::operator"]


def test_a_broken_heap_is_one_bug_wherever_it_is_noticed():
    first = group(CRASH, output="free(): invalid pointer\n" + trace("a::b()"))
    assert first == group(CRASH, stage="subject.backward", output="malloc(): corrupted top size\n" + trace("c::d()"))


@pytest.fixture
def stored(desk):
    many = {line("exp", size): WRONG for size in (50, 3, 200)} | {line("Tensor.exp", 40): WRONG}
    desk.store("run", {line("abs"): PASS, line("tan"): NO_KERNEL} | many | {line("sin"): CRASH})
    return desk


def test_groups_lead_the_summary_and_the_table_with_their_smallest_case(stored):
    expected = [
        f"{group(CRASH, line('sin'))}  crash  paddle.sin  1 case",
        "    subject.forward: the subject died of SIGSEGV",
        f"    {line('sin')}",
        f"{group(WRONG)}  mismatch  paddle.Tensor.exp, paddle.exp  4 cases",
        "    output 0 has wrong values",
        f"    {line('exp', 3)}",
    ]
    for shown in (stored("wait", "run", code=1), stored("report", "run"), stored("results", "run")):
        assert [row for row in shown.out.splitlines() if row][:6] == expected


def test_results_give_a_row_a_case_or_on_request_a_row_a_group(stored):
    assert len(stored("results", "run", "--group", group(WRONG), "--format", "jsonl").out.splitlines()) == 4
    rows = [json.loads(row) for row in stored("results", "run", "--groups", "--format", "jsonl").out.splitlines()]
    assert [(row["verdict"], row["cases"]) for row in rows] == [("crash", 1), ("mismatch", 4), ("unsupported", 1)]
    smallest = stored("results", "run", "--groups", "--failing", "--format", "lines").out.splitlines()
    assert smallest == [line("sin"), line("exp", 3)]


def test_a_message_stays_text_in_a_terminal_and_a_spreadsheet(desk):
    desk.store("run", {line("exp"): Outcome(Verdict.ERROR, "subject.forward", "=SUM(A1) \x1b[2J [red]x[/red]")})
    for shown in (desk("wait", "run", code=1), desk("results", "run")):
        assert "=SUM(A1) \\x1b[2J [red]x[/red]" in shown.out
    (row,) = csv.DictReader(desk("results", "run", "--groups", "--format", "csv").out.splitlines())
    assert row["cause"].startswith("'=SUM")
