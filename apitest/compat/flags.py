"""The command line of engineV4.py and engineV2.py. By argparse, which alone gives one flag several values."""

import argparse
import math
import os
from collections.abc import Sequence
from enum import StrEnum
from typing import NoReturn

from apitest.core.errors import UsageError
from apitest.supervisor.sanitizer import DEFAULT_COMMAND

Flags = argparse.Namespace

_TRUE, _FALSE = ("true", "1", "yes", "y"), ("false", "0", "no", "n")
_INPUTS = ("api_config", "api_config_file", "api_config_file_pattern", "retest")
_ONLY_V2 = ("required_memory", "test_tol", "use_gpu_cache_mode")


class Mode(StrEnum):
    PADDLE_ONLY = "paddle_only"
    ACCURACY = "accuracy"
    STABLE = "accuracy_stable"
    CINN = "paddle_cinn"
    PADDLE_SPEED = "paddle_gpu_performance"
    TORCH_SPEED = "torch_gpu_performance"
    BOTH_SPEEDS = "paddle_torch_gpu_performance"
    CUSTOM_DEVICE = "paddle_custom_device"
    RECORDED = "custom_device_vs_gpu"


_DUAL = {"accuracy_dual_gpu": Mode.ACCURACY, "accuracy_stable_dual_gpu": Mode.STABLE}
_MODES = {
    Mode.PADDLE_ONLY: "Run forward and backward.",
    Mode.ACCURACY: "Compare with Torch, gradients too.",
    Mode.STABLE: "Run each framework twice, and compare exactly.",
    **{name: f"--{mode}, comparing on a second GPU." for name, mode in _DUAL.items()},
    Mode.CINN: "Compare to_static under CINN with eager Paddle.",
    Mode.PADDLE_SPEED: "Time Paddle.",
    Mode.TORCH_SPEED: "Time Torch.",
    Mode.BOTH_SPEEDS: "Time both.",
    Mode.CUSTOM_DEVICE: "Compare a custom device or XPU with the CPU.",
    Mode.RECORDED: "Save results, or compare with saved ones, where tester/bos_config.yaml says.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see --help")


def boolean(word: str) -> bool:
    if word.strip().lower() not in _TRUE + _FALSE:
        raise argparse.ArgumentTypeError(f"write true/false, 1/0, yes/no or y/n, not {word!r}")
    return word.strip().lower() in _TRUE


def switched_on(variable: str, default: bool) -> bool:
    try:
        return boolean(os.environ[variable]) if os.environ.get(variable) else default
    except argparse.ArgumentTypeError as error:
        raise UsageError(f"{variable}: {error}") from None


def _switch(group: argparse._ArgumentGroup, name: str, meaning: str, default: bool | None = False) -> None:
    group.add_argument(f"--{name}", type=boolean, nargs="?", const=True, default=default, metavar="BOOL", help=meaning)


def parser() -> argparse.ArgumentParser:
    made = _Parser(
        prog="apitest-engine",
        usage="%(prog)s INPUT MODE [options]",
        description="Takes the flags of PaddleAPITest's engineV4.py and engineV2.py, and writes its log folder.",
        epilog="A batch exits with 0 if every case got a class, else 1; 2 is for bad usage, or for no progress.",
        allow_abbrev=False,
    )
    add = made.add_argument_group("input (exactly one)").add_argument
    add("--api_config", metavar="LINE", help="One config line.")
    add("--api_config_file", nargs="+", action="extend", metavar="PATH", help="Files, folders or globs.")
    add("--api_config_file_pattern", nargs="+", action="extend", metavar="GLOB", help="The same, by its older name.")
    add("--retest", metavar="CLASS,...", help="The lines of these classes in --log_dir.")

    modes = made.add_argument_group("mode (exactly one)")
    for name, meaning in _MODES.items():
        _switch(modes, name, meaning)

    devices = made.add_argument_group("devices")
    add = devices.add_argument
    add("--gpu_ids", default="", metavar="0,2,4-7", help="The GPUs to use; -1 for all.")
    add("--num_gpus", type=int, default=-1, metavar="N", help="How many GPUs to use; -1 for all.")
    add("--num_workers_per_gpu", type=int, metavar="N", help="1 to 64; -1 is 1, but see below. [default: 1]")
    _switch(devices, "test_cpu", "Run Paddle on the CPU. It needs no GPU.")
    _switch(devices, "use_gpu_mode", "No effect.")
    _switch(devices, "use_cached_numpy", "No effect.")

    judgement = made.add_argument_group("judgement")
    add = judgement.add_argument
    add("--atol", type=float, default=0.01, help="[default: %(default)s]")
    add("--rtol", type=float, default=0.01, help="[default: %(default)s]")
    add("--random_seed", type=int, default=0, metavar="N", help="[default: %(default)s]")
    add("--accuracy_manual_threshold_config", metavar="FILE", help="Compare exactly; tolerate near misses of its APIs.")
    add("--custom_device_vs_gpu_mode", choices=("upload", "download"), default="upload", help="[default: upload]")
    _switch(judgement, "bitwise_alignment", "Compare exactly; NaN equals NaN.")
    _switch(judgement, "record_accuracy_tolerance", "Write differences to tol.csv, and fail on none.")
    _switch(judgement, "test_amp", "Run under automatic mixed precision.")
    _switch(judgement, "test_backward", "With --paddle_cinn, compare gradients too.")

    others = made.add_argument_group("others")
    add = others.add_argument
    add("--timeout", type=float, default=1800.0, metavar="SECONDS", help="For one case. [default: 1800]")
    add("--log_dir", metavar="FOLDER", help="The same folder again resumes. [default: logs/test_log_TIMESTAMP]")
    _switch(others, "show_runtime_status", "If false, print only failures.", default=True)
    _switch(others, "use_dump", "Save a single case's tensors. [default: $USE_DUMP]", default=None)
    add("--dump_dir", metavar="FOLDER", help="[default: $DUMP_DIR, or else dump in the log folder]")
    _switch(others, "use_compute_sanitizer", "Run under the sanitizer; a finding is paddle_cuda.")
    add("--sanitizer_command", default=DEFAULT_COMMAND, metavar="COMMAND", help="[default: %(default)s]")
    add("--sanitizer_error_exitcode", type=int, metavar="N", help="No effect.")
    _switch(others, "basic_classes", "Use only the 13 classes that every version's scripts know.", default=None)

    older = made.add_argument_group(
        "engineV2", "With any of these, --num_workers_per_gpu=-1 means as many as fit, and --basic_classes is on."
    )
    older.add_argument("--required_memory", type=float, metavar="GB", help="No effect.")
    _switch(older, "test_tol", "The older name of --record_accuracy_tolerance.", default=None)
    _switch(older, "use_gpu_cache_mode", "No effect.", default=None)
    return made


def read(arguments: Sequence[str]) -> Flags:
    """The flags, with `mode`, `dual_gpu` and `v2` worked out. An empty value counts as none, as scripts pass them."""
    flags = parser().parse_args(arguments)
    for name in ("api_config_file", "api_config_file_pattern"):
        setattr(flags, name, [path for value in getattr(flags, name) or () for path in _paths(value)])
    _exactly_one("input", [name for name in _INPUTS if getattr(flags, name)], _INPUTS)
    dual = [name for name in _DUAL if getattr(flags, name)]
    implied = {_DUAL[name] for name in dual}
    modes = [*dual, *(mode for mode in Mode if getattr(flags, mode) and mode not in implied)]
    _exactly_one("mode", modes, list(_MODES))
    flags.mode, flags.dual_gpu = _DUAL.get(modes[0]) or Mode(modes[0]), bool(dual)
    flags.v2 = any(getattr(flags, name) is not None for name in _ONLY_V2)
    flags.record_accuracy_tolerance |= bool(flags.test_tol)
    if flags.v2 and flags.basic_classes is None:
        flags.basic_classes = True
    if not 0 <= (flags.required_memory or 0) < math.inf:
        raise UsageError(f"--required_memory takes a number of gigabytes, 0 or more; not {flags.required_memory:g}")
    if flags.use_dump is None:
        flags.use_dump = switched_on("USE_DUMP", False)
    if flags.use_dump and not (flags.api_config and flags.mode in (Mode.ACCURACY, Mode.PADDLE_ONLY)):
        raise UsageError("--use_dump (or USE_DUMP) is only for one --api_config, with --accuracy or --paddle_only")
    flags.dump_dir = flags.dump_dir or os.environ.get("DUMP_DIR")
    return flags


def _paths(value: str) -> list[str]:
    # os.path, since pathlib raises on a name that is too long to be a file's.
    if os.path.exists(value):  # noqa: PTH110
        return [value]
    return [part.strip() for part in value.split(",") if part.strip()]


def _exactly_one(kind: str, given: Sequence[str], choices: Sequence[str]) -> None:
    if len(given) > 1:
        raise UsageError(f"give exactly one {kind}, not --{' and --'.join(given)}")
    if not given:
        raise UsageError(f"give exactly one {kind}: --{', --'.join(choices)}")
