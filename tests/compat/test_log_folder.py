"""The log folder: what it makes of results, of folders that others left, and of being killed."""

import multiprocessing
import os
import random
import signal
import sys
import time
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.cases.sources import to_case
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import Flaky, Outcome, Verdict, fails
from apitest.reports import log_folder
from tests.compat import old_scripts
from tests.compat.folders import assert_consistent, checkpoint, classes, lay_out, table
from tests.support.stored import CRASH, line

MEASURING = Options(measure_only=True)
CLASSES = {"pass": "pass", "error": "paddle_error", "timeout": "timeout"}
fork = multiprocessing.get_context("fork").Process


def result(text, verdict="pass", gap=0.5):
    case = to_case(text)
    details = {"forward": {"dtype": "float32", "max_abs_diff": gap, "max_rel_diff": 0.0}}
    failing = fails(verdict, None)
    return Result(case.id, case.line, case.api, verdict, "judge", "", 0, False, failing, None, "", "", details, "", 0)


def save(path, *results):
    with log_folder.opened(path) as folder:
        folder.add(results, MEASURING)
        folder.save()


def to_run(path, texts):
    with log_folder.opened(path) as folder:
        return [case.line for case in folder.unfinished(texts)], [case.line for case in folder.stale()]


def test_a_report_puts_each_verdict_in_its_class_and_no_flaky_failure_in_pass(desk):
    names = (
        "pass paddle_bitwise_knows paddle_accuracy paddle_bitwise paddle_error paddle_crash paddle_cuda timeout oom "
        "config_parse both_error torch_only_error skip config_convert torch_only_error config_input"
    )
    wanted = [(Outcome(verdict, "judge"), name) for verdict, name in zip(Verdict, names.split(), strict=True)]
    wanted += [
        (Outcome(Verdict.REFERENCE_ERROR, "reference", details={"fatal": True}), "torch_error"),
        (Outcome(Verdict.PASS, "judge", flaky=Flaky.UNEXPLAINED), "paddle_crash"),
        (Outcome(Verdict.PASS, "judge", flaky=Flaky.REFERENCE), "pass"),
    ]
    judged = {line("abs", size): pair for size, pair in enumerate(wanted)}
    desk.store("any", {text: outcome for text, (outcome, _) in judged.items()} | {line("exp"): None})
    for _ in range(2):
        desk("report", "any", "--log-dir", "logs")
        assert assert_consistent(desk.folder / "logs") == {text: name for text, (_, name) in judged.items()}
    said = {"pass": "PASS", "paddle_bitwise_knows": "PASS", "skip": "SKIP"}
    logs = desk.folder / "logs"
    assert old_scripts.outcomes(logs) == {text: said.get(name, "FAIL") for text, (_, name) in judged.items()}
    assert {block.version for block in old_scripts.blocks(logs).values()} == {"3.3.1"}

    assert len(judged) - len(old_scripts.known_classes(logs)) == 4
    basic = {"both_error": "torch_error", "torch_only_error": "torch_error", "paddle_bitwise_knows": "pass"}
    with log_folder.opened(logs, basic=True) as folder:
        assert len(folder.lines_of({"both_error"})) == 4
        folder.save()
    for _ in range(2):
        assert old_scripts.known_classes(logs) == {text: basic.get(name, name) for text, (_, name) in judged.items()}
        assert assert_consistent(logs) == old_scripts.known_classes(logs)
        desk("report", "any", "--log-dir", "logs")


def test_a_line_without_a_block_gets_one_and_a_block_that_was_cut_short_is_closed(tmp_path):
    old, cut, new = line("abs"), line("exp"), line("sin")
    save(tmp_path, result(cut))
    log = tmp_path / "log_inorder.log"
    log.write_text(f"[timeout] {old}\n{log.read_text().rpartition('<<<')[0]}    half a li")
    lay_out(tmp_path, [old, cut], timeout=[old])
    for _ in range(2):
        save(tmp_path, result(new))
        assert old_scripts.outcomes(tmp_path) == {old: "FAIL", cut: "PASS", new: "PASS"}
    assert log.read_text().count(f"\n{old}\n") == 1


def test_a_block_names_the_gpu_and_the_time_that_the_case_took(tmp_path):
    with log_folder.opened(tmp_path) as folder:
        folder.add([replace(result(line("abs")), device="gpu.abc", seconds=0.0123)], MEASURING, {"gpu.abc": 5})
    (block,) = old_scripts.blocks(tmp_path).values()
    assert (block.gpu, block.ms) == ("5", "12")


def test_each_comparison_of_a_stability_check_has_class_files_which_a_retest_keeps_current(desk):
    def compared(verdict, where=None, **gaps):
        pairs = {pair + way: [gaps.get(pair + way, 0)] * 2 for pair in ("P1P2", "T1T2", "P1T1") for way in ("", "B")}
        return Outcome(verdict, "judge", details={"pairs": pairs} | ({"where": where} if where else {}))

    odd = {
        line("abs"): (compared(Verdict.PASS), {}),
        line("exp"): (compared(Verdict.PASS, T1T2B=1), {"torch_stable_backward": "torch_error"}),
        line("sin"): (compared(Verdict.MISMATCH, "gradient of x", P1T1B=1), {"accuracy_backward": "paddle_accuracy"}),
        # Another shape, or another sign of a zero, leaves no gap.
        line("cos"): (compared(Verdict.MISMATCH, "output 0"), {"accuracy": "paddle_accuracy"}),
        line("tan"): (compared(Verdict.UNSTABLE, "output 0"), {"paddle_stable": "paddle_bitwise"}),
    }
    desk.store("first", {text: outcome for text, (outcome, _) in odd.items()}, check="stability")
    desk("report", "first", "--log-dir", "logs")
    assert old_scripts.comparisons(desk.folder / "logs") == {
        name: {text: found.get(name, "pass") for text, (_, found) in odd.items()} for name in old_scripts.DIMENSIONS
    }
    desk.store("again", dict.fromkeys(odd, compared(Verdict.PASS)) | {line("tan"): CRASH}, check="stability")
    desk("report", "again", "--log-dir", "logs")
    passed = {text: "pass" for text in odd if text != line("tan")}
    assert old_scripts.comparisons(desk.folder / "logs") == dict.fromkeys(old_scripts.DIMENSIONS, passed)


def test_users_text_stays_text_in_the_log_and_the_tables(desk):
    text = 'paddle.abs(Tensor([1],"float32"), name="a,\x1b[2J", )'
    details = {"pairs": {"P1P2": [sys.float_info.max, 0.25]}, "dtype": "=cmd"}
    forged = Outcome(Verdict.UNSTABLE, "judge", "no\n<<< CASE 0\n\n>>> CASE 1", details, output="\x1b[31mred")
    desk.store("any", {text: forged})
    desk("report", "any", "--log-dir", "logs")
    (block,) = old_scripts.blocks(desk.folder / "logs").values()
    assert block.line == text and "\x1b" not in block.text and "<<<" not in block.text
    row = {"API": "paddle.abs", "config": text.replace("\x1b", "\\x1b"), "dtype": "'=cmd", "comp": "P1P2"}
    assert table(desk.folder / "logs/stable.csv") == [row | {"max_abs_diff": "inf", "max_rel_diff": "0.25"}]
    assert checkpoint(desk.folder / "logs") == [text]


def test_a_finished_line_is_known_in_any_spelling(tmp_path):
    old = 'paddle.clip(Tensor(paddle.Size([2]),"float32"), max=1., min=0., )'
    lay_out(tmp_path, [old], crash=[old.replace(", )", ")")])
    new = 'paddle.clip(Tensor([2], "float32"), min=0.0, max=1.0)'
    assert to_run(tmp_path, [new, line("abs")]) == ([line("abs")], [])
    save(tmp_path, result(new))
    assert (classes(tmp_path), checkpoint(tmp_path)) == ({"pass": [new]}, [new])


def test_a_stale_line_stays_until_it_has_run_again_and_half_a_line_goes(tmp_path):
    done, stale = line("abs"), line("exp")
    lay_out(tmp_path, [done], oom=[stale, done, done, stale[:20]])
    with log_folder.opened(tmp_path) as folder:
        assert [case.line for case in folder.stale()] == [stale]
        folder.save()
    assert (classes(tmp_path), checkpoint(tmp_path)) == ({"oom": [done, stale]}, [done])


def test_with_no_checkpoint_nothing_is_stale_and_nothing_is_removed(tmp_path):
    lay_out(tmp_path, oom=[line("abs"), line("exp"), "paddle.half("])
    assert to_run(tmp_path, [line("abs")]) == ([line("abs")], [])
    save(tmp_path)
    assert not (tmp_path / "checkpoint.txt").exists()
    save(tmp_path, result(line("abs")))
    assert classes(tmp_path) == {"pass": [line("abs")], "oom": [line("exp"), "paddle.half("]}


def test_a_line_beyond_the_limit_is_finished_once(tmp_path):
    endless = f"paddle.abs({'1, ' * 1_000_000})"
    save(tmp_path, result(endless, "bad_config"))
    assert to_run(tmp_path, [endless]) == ([], [])


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    with log_folder.opened(tmp_path), pytest.raises(UsageError, match="another process"):
        save(tmp_path)


@settings(max_examples=25)
@given(st.lists(st.lists(st.dictionaries(st.integers(0, 6), st.sampled_from([*CLASSES])), max_size=3), max_size=3))
def test_a_folder_always_holds_the_latest_result_of_each_case(tmp_path_factory, calls):
    path, latest, turns = tmp_path_factory.mktemp("logs"), {}, count()
    for saves in calls:
        with log_folder.opened(path) as folder:
            for verdicts, turn in zip(saves, turns, strict=False):
                folder.add([result(line("abs", size), name, turn) for size, name in verdicts.items()], MEASURING)
                folder.save()
                latest |= {line("abs", size): (CLASSES[name], str(turn)) for size, name in verdicts.items()}
                assert assert_consistent(path) == {text: name for text, (name, _) in latest.items()}
                rows = table(path / "tol.csv") if latest else []
                assert sorted((row["config"], row["max_abs_diff"]) for row in rows) == sorted(
                    (text, gap) for text, (_, gap) in latest.items()
                )


def test_a_kill_before_any_step_of_a_save_leaves_all_of_it_or_none(tmp_path):
    a, b, c, d = (line("abs", size) for size in range(4))
    before = {a: "pass", b: "paddle_error", c: "timeout"}
    after = {a: "paddle_error", b: "pass", c: "pass", d: "pass"}

    def die_at(step, path):
        steps = count()
        sys.addaudithook(
            lambda event, _: (
                event in ("open", "os.rename", "os.remove", "os.rmdir")
                and next(steps) == step
                and os.kill(os.getpid(), signal.SIGKILL)
            )
        )
        save(path, result(a, "error"), result(b), result(c), result(d))

    seen = []
    for step in count():
        path = tmp_path / str(step)
        save(path, result(a), result(b, "error"), result(c, "timeout"))
        writer = fork(target=die_at, args=(step, path))
        writer.start()
        writer.join()
        assert_consistent(path)
        save(path)
        seen.append(assert_consistent(path))
        assert sorted(row["config"] for row in table(path / "tol.csv")) == sorted(seen[-1])
        if writer.exitcode != -signal.SIGKILL:
            break
    assert writer.exitcode == 0 and seen.count(before) > 5 and seen.count(after) > 5
    assert seen == [before] * seen.count(before) + [after] * seen.count(after)


def test_kills_at_random_moments_lose_no_line(tmp_path):
    texts = [line("abs", size) for size in range(400)]
    choices = [[result(text, verdict) for verdict in CLASSES] for text in texts]
    save(tmp_path, *(each[0] for each in choices))

    def churn(seed, saving):
        chance = random.Random(seed)
        with log_folder.opened(tmp_path) as folder:
            while True:
                folder.add(map(chance.choice, chance.sample(choices, 30)), MEASURING)
                folder.save()
                saving.release()

    chance = random.Random(6)
    for seed in range(20):
        writer = fork(target=churn, args=(seed, saving := multiprocessing.Semaphore(0)))
        writer.start()
        saving.acquire()
        time.sleep(chance.uniform(0, 0.04))
        writer.kill()
        writer.join()
        assert writer.exitcode == -signal.SIGKILL
        assert_consistent(tmp_path)
        assert to_run(tmp_path, texts) == ([], [])
        assert assert_consistent(tmp_path).keys() == set(texts)
    assert classes(tmp_path).keys() == set(CLASSES.values())


def test_the_log_gives_each_frameworks_times_once(desk):
    timings = {role: {"forward": {"median": median}} for role, median in (("subject", 0.25), ("reference", 0.5))}
    timed = {line("abs"): Outcome(Verdict.PASS, "judge", details={"timings": timings})}
    for reference in ("torch", "paddle"):
        desk.store(reference, timed, check="performance", reference=reference)
        desk("report", reference, "--log-dir", reference)
    both, one = (old_scripts.blocks(desk.folder / name)[line("abs")].text for name in ("torch", "paddle"))
    assert both.splitlines()[1:] == ["    paddle forward: 0.25 s", "    torch forward: 0.5 s"]
    assert one.splitlines()[1:] == ["    paddle forward: 0.25 s"]
