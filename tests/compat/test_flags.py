"""engineV4's flags, variables and files, as far as they are settled before any case runs."""

import json
import math
import os
import sys
from pathlib import Path

import pytest

from apitest import compat
from apitest.compat import flags, judging, placing, thresholds
from apitest.compat.limits import Limits
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.devices.model import Sample

LINE = 'paddle.abs(Tensor([2],"float32"), )'
BATCH = "--api_config_file=lines.txt"
DOCS = Path(__file__).parents[2] / "docs" / "how-to" / "move-from-paddleapitest.md"


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    """A folder and an environment of its own, on a machine with no GPU."""
    monkeypatch.chdir(tmp_path)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "APITEST_"))}
    monkeypatch.setattr(os, "environ", kept | {"CUDA_VISIBLE_DEVICES": "", "XPU_VISIBLE_DEVICES": ""})
    Path("lines.txt").write_text(f"{LINE}\n")


def cards(count, uuid="GPU-"):
    return [Sample(f"gpu.{uuid}{number}", "here", "gpu", number, "card", 2**36, 2**36) for number in range(count)]


def translated(text, gpus=1, source=BATCH):
    given = flags.read([source, *text.split()])
    place = placing.choose(given, cards(gpus) if isinstance(gpus, int) else gpus)
    made = judging.options(given, place)
    return made, place, list(judging.without_effect(given, place, made))


def expected(**settings):
    return Options(**{"timeout": 1800, "env": {"FLAGS_use_system_allocator": "1"}} | settings)


@pytest.fixture
def refusal(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["apitest-engine", *arguments])
        assert compat.main() == 2
        (message,) = capsys.readouterr().err.splitlines()
        return message

    return call


def test_every_boolean_word_works_in_both_spellings_and_any_case():
    for value, words in ((True, "true True TRUE 1 yes Yes y Y"), (False, "false False 0 no NO n N")):
        for word in words.split():
            assert flags.read([BATCH, "--accuracy=y", f"--test_amp={word}"]).test_amp is value
            assert flags.read([BATCH, "--test_amp", word, "--accuracy"]).test_amp is value


def test_files_may_be_listed_with_spaces_or_commas_and_an_empty_flag_counts_as_none():
    Path("a,b.txt").touch()
    given = flags.read(["--api_config=", "--api_config_file", "x.txt, y/*.txt,", "z", "a,b.txt", "--accuracy=1"])
    assert given.api_config_file == ["x.txt", "y/*.txt", "z", "a,b.txt"]


LOOSE = {"atol": 0.01, "rtol": 0.01}
MODES = {
    "--accuracy=True": LOOSE,
    "--accuracy=True --paddle_only=False --atol 0.5 --rtol=0 --random_seed 3 --timeout=9 --test_amp=1": {
        "atol": 0.5,
        "rtol": 0,
        "seed": 3,
        "timeout": 9,
        "amp": True,
    },
    "--accuracy=1 --bitwise_alignment=1 --atol=0.1": {"bitwise": True},
    "--accuracy=1 --record_accuracy_tolerance=1": {"measure_only": True},
    "--accuracy=1 --test_tol=True --use_gpu_cache_mode=False": {"measure_only": True},
    "--accuracy=1 --test_cpu=1": LOOSE | {"subject": "paddle:cpu", "reference": "torch:gpu"},
    "--accuracy=1 --use_compute_sanitizer=1": LOOSE
    | {"sanitizer": ["compute-sanitizer", "--target-processes", "all", "--error-exitcode=86"]},
    "--paddle_only=1": {"check": "smoke"},
    "--accuracy_stable=1": {"check": "stability", "bitwise": True},
    "--accuracy_dual_gpu=1": LOOSE | {"dual_gpu": True},
    "--accuracy_stable_dual_gpu=1 --accuracy_stable=1": {"check": "stability", "bitwise": True, "dual_gpu": True},
    "--paddle_cinn=1": LOOSE | {"subject": "paddle-cinn", "reference": "paddle", "backward": False},
    "--paddle_cinn=1 --test_backward=1": LOOSE | {"subject": "paddle-cinn", "reference": "paddle"},
    "--paddle_gpu_performance=1": {"check": "performance", "reference": "paddle"},
    "--torch_gpu_performance=1": {"check": "performance", "subject": "torch"},
    "--paddle_torch_gpu_performance=1": {"check": "performance"},
    "--paddle_custom_device=1": LOOSE | {"subject": "paddle:custom", "reference": "paddle:cpu"},
}


@pytest.mark.parametrize("text", MODES)
def test_each_mode_is_a_check_with_engine_v4s_defaults(text):
    made, _, notes = translated(text, gpus=2)
    assert (made, notes) == (expected(**MODES[text]), [])


@pytest.mark.parametrize(
    ("text", "source", "chosen"),
    [
        ("", BATCH, ("gpu:0,1,2,3,4,5,6,7", 1)),
        ("--gpu_ids -1 --num_gpus=-1 --num_workers_per_gpu -1", BATCH, ("gpu:0,1,2,3,4,5,6,7", 1)),
        ("--gpu_ids=0,2,4-7 --num_workers_per_gpu=64", BATCH, ("gpu:0,2,4,5,6,7", 64)),
        ("--num_gpus=1 --num_workers_per_gpu=-1 --required_memory=10", BATCH, ("gpu:0", None)),
        ("--num_gpus=1 --required_memory=10", BATCH, ("gpu:0", 1)),
        ("--num_gpus=2 --num_workers_per_gpu=-1 --test_tol=0 --accuracy_dual_gpu=1", BATCH, ("gpu:0,1", 1)),
        ("--num_gpus=2", BATCH, ("gpu:0,1", 1)),
        ("--num_workers_per_gpu=4", f"--api_config={LINE}", ("gpu:0", 1)),
        ("--gpu_ids=5", f"--api_config={LINE}", ("gpu:5", 1)),
        ("--accuracy_dual_gpu=1", f"--api_config={LINE}", ("gpu:0,1", 1)),
    ],
)
def test_the_flags_choose_the_gpus_and_their_workers(text, source, chosen):
    assert translated(f"--accuracy=1 {text}", 8, source)[1][:2] == chosen


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("--accuracy=1 --gpu_ids=3", "no GPU 3"),
        ("--accuracy=1 --num_gpus=4", "shows 3"),
        ("--accuracy_dual_gpu=1", "even number"),
        ("--accuracy_dual_gpu=1 --gpu_ids=0,1 --num_workers_per_gpu=2", "one worker"),
    ],
)
def test_gpus_that_are_not_there_are_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        translated(text, 3)


def test_on_another_vendors_card_paddle_uses_its_own_device_and_torch_the_cpu():
    made = translated("--accuracy=1", cards(1, "iluvatar-here-"))[0]
    assert made.sides == ("paddle:custom", "torch:cpu")


REFUSED = {
    "--accuracy=1": "exactly one input",
    f"{BATCH} --retest=oom --accuracy=1": "not --api_config_file and --retest",
    BATCH: "exactly one mode",
    f"{BATCH} --accuracy=1 --paddle_only=1": "not --paddle_only and --accuracy",
    f"{BATCH} --accuracy_dual_gpu=1 --accuracy_stable=1": "exactly one mode",
    f"{BATCH} --accuracy=maybe": "yes/no",
    f"{BATCH} --accuracy=1 --acuracy=1": "--acuracy",
    "--api_config_file=absent.txt --accuracy=1 --test_cpu=1": "absent.txt: no such file",
    f"{BATCH} --accuracy=1 --test_cpu=1 --atol=nan": "--atol",
    f"{BATCH} --accuracy=1 --test_cpu=1 --timeout=0": "--timeout",
    f"{BATCH} --accuracy=1 --gpu_ids=3-1": "--gpu_ids",
    f"{BATCH} --accuracy=1 --gpu_ids=0,1 --num_gpus=3": "names 2",
    f"{BATCH} --accuracy=1 --num_workers_per_gpu=65": "1 to 64",
    f"{BATCH} --accuracy=1 --required_memory=-3": "gigabytes",
    f"{BATCH} --accuracy=1 --required_memory=10GB": "--required_memory",
    f"{BATCH} --accuracy=1 --use_dump=1": "only for one --api_config",
    f"{BATCH} --paddle_gpu_performance=1 --test_cpu=1": "does not go with",
    f"{BATCH} --paddle_custom_device=1 --test_cpu=1": "does not go with",
    f"{BATCH} --custom_device_vs_gpu=1": "tester/bos_config.yaml: cannot be read",
    f"{BATCH} --accuracy=1 --test_cpu=1 --accuracy_manual_threshold_config=lines.txt": "lines.txt:1:",
    f"{BATCH} --accuracy=1 --test_cpu=1 --log_dir=lines.txt": "lines.txt: cannot be written",
    "--retest=oom --accuracy=1": "needs the --log_dir",
    "--retest=oom --accuracy=1 --log_dir=.": "is no log folder",
    "--retest=oom,wrong --accuracy=1 --log_dir=.": "no class 'wrong'",
    **{
        f"{BATCH} --{mode}=True": "no GPU was found"
        for mode in (
            *("paddle_only", "accuracy", "accuracy_stable", "accuracy_dual_gpu", "accuracy_stable_dual_gpu"),
            *("paddle_cinn", "paddle_gpu_performance", "torch_gpu_performance", "paddle_torch_gpu_performance"),
        )
    },
}


@pytest.mark.parametrize("text", REFUSED)
def test_bad_usage_and_missing_hardware_are_one_line_and_exit_2_with_nothing_written(refusal, text):
    assert REFUSED[text] in refusal(*text.split())
    assert [path.name for path in Path().iterdir()] == ["lines.txt"]


def test_what_has_no_meaning_here_is_accepted_with_one_line_each():
    os.environ |= {"PADDLEAPITEST_INPUT_BACKEND": "torch", "PADDLEAPITEST_MAX_SLOT_STARTUP_CHURNS": "2"}
    idle = "--use_gpu_mode=1 --use_cached_numpy=1 --sanitizer_error_exitcode=9 --gpu_ids=4-7 --test_backward=1"
    idle += " --required_memory=10.5 --use_gpu_cache_mode=1"
    made, place, notes = translated(f"--accuracy=1 --test_cpu=1 {idle}", gpus=0)
    assert (made, place.devices) == (expected(subject="paddle:cpu", **LOOSE), "cpu")
    assert {note.split(" has no effect here: ")[0] for note in notes} == {
        *(flag.partition("=")[0] for flag in idle.split()),
        *("PADDLEAPITEST_INPUT_BACKEND", "PADDLEAPITEST_MAX_SLOT_STARTUP_CHURNS"),
    }


def test_a_script_for_engine_v2_gets_the_basic_classes_unless_it_declines_them():
    wanted = {"": None, "--basic_classes": True, "--test_tol=0": True, "--test_tol=0 --basic_classes=0": False}
    assert {text: flags.read([BATCH, "--accuracy=1", *text.split()]).basic_classes for text in wanted} == wanted


def test_the_dump_flags_win_over_their_variables():
    os.environ |= {"USE_DUMP": "Yes", "DUMP_DIR": "there"}
    single = [f"--api_config={LINE}", "--paddle_only=1"]
    assert (flags.read(single).use_dump, flags.read(single).dump_dir) == (True, "there")
    told = flags.read([*single, "--use_dump=n", "--dump_dir=here"])
    assert (told.use_dump, told.dump_dir) == (False, "here")


def test_limits_have_their_defaults_and_zero_turns_off_all_but_the_pressure_limit():
    assert (Limits.read(60), Limits.read(1800).idle_seconds) == (Limits(600, 1800, 5, True), 3600)
    names = "GPU_PRESSURE_TIMEOUT_SECONDS NO_PROGRESS_TIMEOUT_SECONDS MAX_SLOT_INIT_FAILURES INIT_TIMEOUT_DIAGNOSTICS"
    os.environ |= {f"PADDLEAPITEST_{name}": "0" for name in names.split()}
    assert Limits.read(60) == Limits(0, math.inf, 0, False)
    assert Limits.read(60).applied_to(Settings()).max_start_failures == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GPU_PRESSURE_TIMEOUT_SECONDS", "-1"),
        ("NO_PROGRESS_TIMEOUT_SECONDS", "nan"),
        ("MAX_SLOT_INIT_FAILURES", "1.5"),
        ("MAX_SLOT_STARTUP_CHURNS", "many"),
        ("INIT_TIMEOUT_DIAGNOSTICS", "perhaps"),
    ],
)
def test_a_malformed_limit_is_refused_by_name(refusal, name, value):
    os.environ[f"PADDLEAPITEST_{name}"] = value
    assert f"PADDLEAPITEST_{name}" in refusal(BATCH, "--accuracy=1", "--test_cpu=1")


@pytest.mark.parametrize(
    "text",
    [
        "manual_threshold_config: {paddle.abs: [0.001, 0], paddle.Tensor.__add__: [0.001, 0]}",
        "\ufeff# ours\r\nmanual_threshold_config:\r\n  paddle.abs: &a\r\n  - 1e-3\r\n  - '0'\r\n"
        '  "paddle.Tensor.__add__": *a\r\nother: 1\r\n',
    ],
)
def test_a_threshold_file_is_read_however_it_was_typed(text):
    Path("t.yaml").write_text(text, newline="")
    assert thresholds.read(Path("t.yaml")) == {"paddle.abs": [0.001, 0], "paddle.Tensor.__add__": [0.001, 0]}


def test_a_threshold_file_that_lists_nothing_still_makes_every_comparison_exact():
    Path("t.yaml").write_text("manual_threshold_config:\n")
    assert translated("--accuracy=1 --accuracy_manual_threshold_config=t.yaml")[0] == expected(bitwise=True)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("  paddle.exp: [0.1]", "two numbers"),
        ("  paddle.exp: [0,001, 0,01]", "two numbers"),
        ("  paddle.exp: [-1, 0]", "0 or more"),
        ("  paddle.exp: [inf, 0]", "finite"),
        ("  paddle.exp: [[1], 0]", "finite"),
        ("  paddle.abs: [1, 1]", "twice"),
        ("  exp: [1, 1]", "no API"),
        ("paddle.exp: [1, 1]", "indent it"),
        ("\tpaddle.exp: [1, 1]", "not YAML"),
    ],
)
def test_a_broken_threshold_file_is_refused_with_its_line(entry, cause):
    Path("t.yaml").write_text(f"manual_threshold_config:\n  paddle.abs: [0, 0]\n{entry}\n")
    with pytest.raises(UsageError, match=f"t.yaml:3: .*{cause}"):
        thresholds.read(Path("t.yaml"))


def bos_config(text):
    Path("tester").mkdir(exist_ok=True)
    Path("tester/bos_config.yaml").write_text(text)


def test_recordings_go_where_bos_config_says_and_its_keys_stay_out_of_the_run():
    Path("conf").mkdir()
    Path("conf/credentials").write_text("[Defaults]\nAk = the-id\nSk = hush%hush\n")
    bos_config("bos_path: bucket/runs/\nbos_conf_path: ./conf\nendpoint: http://127.0.0.1:9\n")
    upload = translated("--custom_device_vs_gpu=1")[0]
    assert upload == expected(check="smoke", record="s3://bucket/runs")
    download = translated("--custom_device_vs_gpu=1 --custom_device_vs_gpu_mode=download", cards(1, "kunlun-here-"))[0]
    assert download == expected(subject="paddle:custom", reference="recorded:s3://bucket/runs", **LOOSE)
    assert (os.environ["AWS_SECRET_ACCESS_KEY"], os.environ["AWS_ENDPOINT_URL"]) == ("hush%hush", "http://127.0.0.1:9")
    assert "hush" not in json.dumps([upload.to_json(), download.to_json()])


@pytest.mark.parametrize(
    "text", ["bos_path: b/x\nsk: *hush\n", "bos_path: s3://id:hush@b/x\n", "bos_path: b/x\nsk: hush\n", "hush"]
)
def test_a_bos_config_that_cannot_work_is_refused_without_being_quoted(refusal, text):
    bos_config(text)
    message = refusal(BATCH, "--custom_device_vs_gpu=1")
    assert "tester/bos_config.yaml" in message and "hush" not in message


def test_the_manual_names_every_flag():
    manual = DOCS.read_text()
    assert [name for name in vars(flags.parser().parse_args([])) if f"`--{name}" not in manual] == []
