"""`apitest-engine` itself, with real frameworks and planted faults, on a machine that shows no GPU."""

import random
import sys
import time

import numpy as np
import pytest
import yaml

from tests.compat import old_scripts
from tests.compat.folders import assert_consistent, checkpoint, classes, lay_out, table
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until
from tests.support.site import Site
from tests.support.stored import line

ON_CPU = ("--test_cpu=True", "--num_workers_per_gpu=1")
WRONG = Fault.WRONG.line()
STACKS = "init_timeout.log"


class Engine(Site):
    def __init__(self, folder):
        super().__init__(folder)
        self.out = self.folder / "out"
        self.env |= {"CUDA_VISIBLE_DEVICES": "", "XPU_VISIBLE_DEVICES": ""}
        # The faults come in as a module of custom operators does: by being installed.
        self.write(["import faults"], "paddlefleet_ops.py")

    def command(self, *arguments):
        return [sys.executable, "-m", "apitest.compat", *map(str, arguments)]

    def batch(self, lines, *flags):
        return ("--log_dir=out", "--api_config_file", self.write(lines), *flags)


@pytest.fixture
def engine(tmp_path):
    made = Engine(tmp_path)
    yield made
    made.close()


def test_a_half_done_folder_of_paddleapitest_resumes_and_its_old_classes_are_retested(engine):
    done, old_crash, stale, stale_elsewhere, new = sound_lines(5)
    old_wrong, kept = Fault.WRONG.line(2), Fault.SEGFAULT.line(2)
    lay_out(
        engine.out,
        [done, old_crash, old_wrong, kept],
        **{"pass": [kept, done], "crash": [old_crash], "accuracy_error": [stale, old_wrong], "oom": [stale_elsewhere]},
    )
    fresh = {
        new: "pass",
        WRONG: "paddle_accuracy",
        Fault.SEGFAULT.line(): "paddle_crash",
        Fault.REFERENCE_SEGFAULT.line(): "torch_error",
        Fault.DIES_ONCE.line(): "paddle_crash",
        "paddle.abs(Tensor([2]": "config_parse",
    }
    given = [kept.replace(", )", ")"), done, old_crash, old_wrong, stale, *fresh, "", new.replace(", ", ",")]
    ran = engine(*engine.batch(given, "--accuracy", "yes", "--atol=1e-4", "--rtol=1e-4", *ON_CPU), code=0)

    fresh |= {stale: "pass", stale_elsewhere: "pass"}
    settled = {done: "pass", kept: "pass", old_crash: "crash", old_wrong: "accuracy_error"} | fresh
    assert assert_consistent(engine.out) == settled and "oom" not in classes(engine.out)
    assert old_scripts.outcomes(engine.out) == {k: "PASS" if v == "pass" else "FAIL" for k, v in settled.items()}
    blocks = old_scripts.blocks(engine.out)
    assert {text for text, block in blocks.items() if block.version != "unknown"} == set(fresh)
    assert "SIGSEGV" in blocks[Fault.SEGFAULT.line()].text
    assert "1 duplicates merged, 1 lines skipped" in ran.stdout

    flags = ("--accuracy=1", "--test_tol=1", "--required_memory=10", "--show_runtime_status=0", *ON_CPU)
    (engine.out / "api_config_crash.txt").rename(engine.out / "api_config_cuda_error.txt")
    assert engine("--retest=cuda_error,paddle_accuracy", "--log_dir=out", *flags, code=0).stdout == ""
    assert assert_consistent(engine.out) == settled | dict.fromkeys((old_crash, old_wrong, WRONG), "pass")
    assert not {"cuda_error", "accuracy_error", "paddle_accuracy"} & classes(engine.out).keys()
    rows = {(row["config"], row["mode"]): row for row in table(engine.out / "tol.csv")}
    assert len(rows) == 6 and list(rows[WRONG, "backward"].values())[:3] == ["paddle.tan", WRONG, "float32"]
    assert float(rows[WRONG, "forward"]["max_rel_diff"]) == pytest.approx(0.01, rel=1e-3)


def test_a_threshold_file_tolerates_only_its_own_apis(engine):
    engine.write(["import faults, switched"], "paddlefleet_ops.py")
    engine.write([], "exp-is-wrong")
    engine.write(["manual_threshold_config:", "  paddle.tan: [0, 2e-2]"], "near.yaml")
    wanted = {WRONG: "paddle_bitwise_knows", line("exp"): "paddle_accuracy", line("abs"): "pass"}
    flags = ("--accuracy=1", "--accuracy_manual_threshold_config=near.yaml", "--show_runtime_status=no", *ON_CPU)
    ran = engine(*engine.batch(wanted, *flags), code=0)
    assert assert_consistent(engine.out) == wanted
    assert [row for row in ran.stdout.splitlines() if row[0] != " "] == [f"[paddle_accuracy] {line('exp')}"]


def test_the_stable_mode_finds_a_second_run_that_differs(engine):
    engine.write(["import switched"], "paddlefleet_ops.py")
    engine.write([], "sin-is-wrong-once")
    engine(*engine.batch([line("sin", 9), line("abs")], "--accuracy_stable=1", *ON_CPU), code=0)
    assert assert_consistent(engine.out) == {line("sin", 9): "paddle_bitwise", line("abs"): "pass"}
    gaps = {(row["API"], row["comp"]): float(row["max_abs_diff"]) for row in table(engine.out / "stable.csv")}
    assert gaps["paddle.sin", "P1P2"] > 0 == gaps["paddle.sin", "T1T2"] == gaps["paddle.abs", "P1T1B"]
    compared = old_scripts.comparisons(engine.out)
    assert compared["paddle_stable"] == assert_consistent(engine.out)
    assert compared["torch_stable_backward"] == {line("sin", 9): "pass", line("abs"): "pass"}


def test_a_single_case_that_crashes_exits_1_and_its_inputs_are_dumped(engine):
    env = {"USE_DUMP": "true", "DUMP_DIR": "tensors", "SOME_TOKEN": "hush"}
    engine(f"--api_config={Fault.SEGFAULT.line()}", "--paddle_only=True", "--test_cpu=True", env=env, code=1)
    (folder,) = engine.folder.glob("logs/test_log_*")
    assert assert_consistent(folder) == {Fault.SEGFAULT.line(): "paddle_crash"}
    text = (engine.folder / "tensors/dump.yaml").read_text()
    about = yaml.safe_load(text)
    assert about["stages"][-1] == {"name": "subject.forward", "status": "crash"} and about["files"] == ["inputs.npz"]
    assert about["environment"]["variables"]["FLAGS_use_system_allocator"] == "1" and "hush" not in text
    assert np.load(engine.folder / "tensors/inputs.npz")["x"].shape == (Fault.SEGFAULT, 1)


def test_a_single_case_runs_though_it_is_finished_and_a_mismatch_exits_0(engine):
    lay_out(engine.out, [WRONG], **{"pass": [WRONG]})
    ran = engine("--api_config", WRONG, "--accuracy=1", "--bitwise_alignment=1", "--log_dir=out", *ON_CPU, code=0)
    assert ran.stdout.startswith(f"[paddle_accuracy] {WRONG}\n") and classes(engine.out) == {"paddle_accuracy": [WRONG]}


def test_a_case_that_is_killed_from_outside_twice_stops_the_run_with_exit_1(engine):
    ran = engine(*engine.batch([line("abs"), Fault.KILLED_ALWAYS.line()], "--paddle_only=1", *ON_CPU), code=1)
    assert "killed from outside 2 times" in ran.stderr and assert_consistent(engine.out) == {line("abs"): "pass"}


def test_the_fourth_kill_from_outside_stops_the_run_with_exit_1(engine):
    lines = [Fault.KILLED_ALWAYS.line(variant) for variant in range(1, 7)]
    ran = engine(*engine.batch(lines, "--paddle_only=1", *ON_CPU), code=1)
    assert "killed from outside 4 times" in ran.stderr and checkpoint(engine.out) == []


def test_a_batch_that_waits_for_a_cards_memory_exits_2(engine):
    engine.write(["#!/bin/sh", "echo '| 0  P800  | 32000MiB / 32768MiB |'"], "xpu-smi").chmod(0o755)
    env = {"PATH": f"{engine.folder}:{engine.env['PATH']}", "XPU_VISIBLE_DEVICES": "0"}
    env |= {"PADDLEAPITEST_GPU_PRESSURE_TIMEOUT_SECONDS": "0"}
    assert "0 s for memory" in engine(*engine.batch([line("abs")], "--paddle_only=1"), env=env, code=2).stderr


def test_a_batch_that_makes_no_progress_exits_2(engine):
    env = {"PADDLEAPITEST_NO_PROGRESS_TIMEOUT_SECONDS": "0.5"}
    ran = engine(*engine.batch([Fault.HANG.line()], "--paddle_only=1", *ON_CPU), env=env, code=2)
    assert "no case ended in 0.5 s" in ran.stderr and classes(engine.out) == {}


def test_a_missing_sanitizer_exits_2(engine):
    flags = ("--paddle_only=1", "--use_compute_sanitizer=1", "--sanitizer_command=no-such-sanitizer --all", *ON_CPU)
    assert "no-such-sanitizer" in engine(*engine.batch([line("abs")], *flags), code=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--paddle_custom_device=1", "no custom device"),
        ("--custom_device_vs_gpu=1", "no custom device"),
        ("--paddle_cinn=1 --test_cpu=1", "CINN"),
    ],
)
def test_a_mode_that_paddle_cannot_run_here_is_refused_and_books_no_line(engine, flags, cause):
    (engine.folder / "tester").mkdir()
    engine.write(["bos_path: ./recordings"], "tester/bos_config.yaml")
    assert cause in engine(*engine.batch([line("abs")], *flags.split()), code=2).stderr
    assert (classes(engine.out), checkpoint(engine.out)) == ({}, [])


def test_a_batch_that_is_killed_resumes_with_each_line_in_one_class(engine):
    wanted = {Fault.SLOW.line(variant): "pass" for variant in range(1, 61)} | {WRONG: "paddle_accuracy"}
    arguments = engine.batch(wanted, "--accuracy=1", "--atol=1e-4", "--rtol=1e-4", *ON_CPU)
    killed = engine.start(*arguments)
    until(lambda: checkpoint(engine.out), 120)
    time.sleep(random.Random(6).uniform(0, 1))
    killed.kill()
    killed.wait()
    finished = assert_consistent(engine.out)
    assert finished.items() <= wanted.items()
    assert f"Ran {len(wanted) - len(finished)} of" in engine(*arguments, code=0).stdout
    assert assert_consistent(engine.out) == wanted and old_scripts.outcomes(engine.out).keys() == wanted.keys()


def test_a_start_that_overruns_leaves_its_stacks_and_sigterm_is_exit_1(engine):
    engine.write(["import time", "time.sleep(600)"], "paddlefleet_ops.py")
    env = {"APITEST_START_SECONDS": "3", "PADDLEAPITEST_MAX_SLOT_INIT_FAILURES": "0"}
    stuck, stacks = engine.start(*engine.batch([line("abs")], "--paddle_only=1", *ON_CPU), env=env), engine.out / STACKS
    until(lambda: stacks.exists() and 'paddlefleet_ops.py", line 2' in stacks.read_text(), 200)
    stuck.terminate()
    assert stuck.wait(60) == 1
