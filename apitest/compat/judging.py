"""Each mode of engineV4 as a check with a subject and a reference, under the rule that its flags state."""

import os
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from apitest.compat import storage, thresholds
from apitest.compat.flags import Flags, Mode
from apitest.compat.placing import Placing
from apitest.core.options import Check, Options
from apitest.devices.model import CPU, GPU
from apitest.supervisor import sanitizer

_CUSTOM_OPERATORS = ("paddlefleet_ops", "FusedQuantOps")
_ENVIRONMENT = {"FLAGS_use_system_allocator": "1"}
_CUSTOM_DEVICE = "paddle:custom"


def options(flags: Flags, placing: Placing) -> Options:
    listed = flags.accuracy_manual_threshold_config
    pairs = thresholds.read(Path(listed)) if listed else None
    made = Options(
        seed=flags.random_seed,
        timeout=flags.timeout,
        amp=flags.test_amp,
        atol=flags.atol,
        rtol=flags.rtol,
        dual_gpu=flags.dual_gpu,
        sanitizer=sanitizer.parse_command(flags.sanitizer_command) if flags.use_compute_sanitizer else [],
        env=dict(_ENVIRONMENT),
        **_sides(flags, placing),
    )
    if "paddle" in made.frameworks:
        made = replace(made, plugins=[name for name in _CUSTOM_OPERATORS if find_spec(name)])
    if made.check in (Check.SMOKE, Check.PERFORMANCE):
        return replace(made, atol=None, rtol=None)
    if flags.record_accuracy_tolerance and made.check == Check.ACCURACY:
        return replace(made, atol=None, rtol=None, measure_only=True)
    if pairs is not None or flags.bitwise_alignment or made.check == Check.STABILITY:
        return replace(made, atol=None, rtol=None, bitwise=True, thresholds=pairs or {})
    return made


def _sides(flags: Flags, placing: Placing) -> dict[str, Any]:
    on_cpu = f":{CPU}" * flags.test_cpu
    paddle, torch = f"paddle{on_cpu}", "torch"
    if placing.kind == GPU and not placing.nvidia:
        # Another vendor's card is no `gpu` to Paddle, and Torch cannot use it.
        paddle = paddle if flags.test_cpu else _CUSTOM_DEVICE
        torch = f"torch:{CPU}" if flags.mode in (Mode.ACCURACY, Mode.STABLE) else torch
    elif placing.kind == GPU and flags.test_cpu:
        torch = f"torch:{GPU}"
    if flags.mode == Mode.RECORDED:
        subject, url = "paddle" if placing.nvidia else _CUSTOM_DEVICE, storage.connect()
        if flags.custom_device_vs_gpu_mode == "upload":
            return {"check": Check.SMOKE, "subject": subject, "record": url}
        return {"subject": subject, "reference": f"recorded:{url}"}
    sides: dict[Mode, dict[str, Any]] = {
        Mode.PADDLE_ONLY: {"check": Check.SMOKE, "subject": paddle},
        Mode.ACCURACY: {"subject": paddle, "reference": torch},
        Mode.STABLE: {"check": Check.STABILITY, "subject": paddle, "reference": torch},
        Mode.CINN: {"subject": f"paddle-cinn{on_cpu}", "reference": paddle, "backward": flags.test_backward},
        Mode.PADDLE_SPEED: {"check": Check.PERFORMANCE, "subject": paddle, "reference": paddle},
        Mode.TORCH_SPEED: {"check": Check.PERFORMANCE, "subject": torch, "reference": torch},
        Mode.BOTH_SPEEDS: {"check": Check.PERFORMANCE, "subject": paddle, "reference": torch},
        Mode.CUSTOM_DEVICE: {"subject": _CUSTOM_DEVICE, "reference": f"paddle:{CPU}"},
    }
    return sides[flags.mode]


def without_effect(flags: Flags, placing: Placing, made: Options) -> Iterator[str]:
    """A sentence for each thing that was asked for and changes nothing."""
    on_device = "inputs are always made, and results compared, on the device"
    compares = made.check in (Check.ACCURACY, Check.STABILITY)
    idle = {
        "--use_gpu_mode": (flags.use_gpu_mode, on_device),
        "--use_cached_numpy": (flags.use_cached_numpy, on_device),
        "--use_gpu_cache_mode": (flags.use_gpu_cache_mode, on_device),
        "--required_memory": (flags.required_memory, "each case waits for the memory that it needs"),
        "PADDLEAPITEST_INPUT_BACKEND": (os.environ.get("PADDLEAPITEST_INPUT_BACKEND"), on_device),
        "PADDLEAPITEST_MAX_SLOT_STARTUP_CHURNS": (
            os.environ.get("PADDLEAPITEST_MAX_SLOT_STARTUP_CHURNS"),
            "every start that fails counts towards PADDLEAPITEST_MAX_SLOT_INIT_FAILURES",
        ),
        "--sanitizer_error_exitcode": (
            flags.sanitizer_error_exitcode is not None,
            "a finding is known by its report, or by any exit code but 0",
        ),
        "--gpu_ids": (flags.gpu_ids and placing.kind == CPU, "no GPU is in use"),
        "--num_gpus": (flags.num_gpus != -1 and placing.kind == CPU, "no GPU is in use"),
        "--test_backward": (flags.test_backward and flags.mode != Mode.CINN, "this mode always runs the backward pass"),
        "--test_tol" if flags.test_tol else "--record_accuracy_tolerance": (
            flags.record_accuracy_tolerance and not made.measure_only,
            "this mode has no tolerance",
        ),
        "--bitwise_alignment": (flags.bitwise_alignment and not compares, "this mode compares nothing"),
        "--accuracy_manual_threshold_config": (
            flags.accuracy_manual_threshold_config and not made.bitwise,
            "no difference fails in this mode",
        ),
    }
    return (f"{name} has no effect here: {why}" for name, (asked, why) in idle.items() if asked)
