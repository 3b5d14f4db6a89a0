"""The devices that engineV4's flags choose on this machine."""

import re
from typing import NamedTuple

from apitest.compat.flags import Flags, Mode
from apitest.core.errors import UsageError
from apitest.devices import vendors
from apitest.devices.model import CPU, GPU, Sample, uuid_of

_MAX_WORKERS = 64
_SPAN = re.compile(r"\s*(\d{1,4})\s*(?:-\s*(\d{1,4})\s*)?")
_SPEED = (Mode.PADDLE_SPEED, Mode.TORCH_SPEED, Mode.BOTH_SPEEDS)
# Paddle may know a device that no program of ours lists, so in these modes the executor decides.
_CUSTOM = (Mode.CUSTOM_DEVICE, Mode.RECORDED)
_WITH_TORCH = (Mode.ACCURACY, Mode.STABLE)


class Placing(NamedTuple):
    # As `--devices` and `--slots` of `apitest run`.
    devices: str
    slots: int | None
    # Whether its cards are NVIDIA's.
    nvidia: bool = False

    @property
    def kind(self) -> str:
        return self.devices.partition(":")[0]


def choose(flags: Flags, gpus: list[Sample]) -> Placing:
    workers, listed = _workers(flags), _listed(flags)
    if flags.test_cpu and flags.mode in _SPEED + _CUSTOM:
        raise UsageError(f"--test_cpu does not go with --{flags.mode}")
    if flags.dual_gpu and not gpus:
        raise UsageError("no GPU was found, and the dual-GPU modes need two; see `apitest doctor`")
    if flags.test_cpu and not (gpus and flags.mode in _WITH_TORCH):
        return Placing(CPU, 1 if flags.api_config else workers)
    if not gpus and flags.mode in _CUSTOM:
        return Placing(CPU, workers or 1)
    if not gpus:
        hint = "" if flags.mode in _SPEED else "give --test_cpu=true to test on the CPU, or "
        raise UsageError(f"no GPU was found: {hint}see `apitest doctor`")
    numbers = _numbers(flags, listed, [gpu.number for gpu in gpus])
    nvidia = not uuid_of(gpus[0].id).startswith(tuple(f"{vendor.name}-" for vendor in vendors.VENDORS))
    slots = workers or (None if _as_many_as_fit(flags) else 1)
    return Placing(f"{GPU}:{','.join(map(str, numbers))}", 1 if flags.api_config else slots, nvidia)


def _as_many_as_fit(flags: Flags) -> bool:
    """That is what -1 means to engineV2, where engineV4 takes it for 1. Neighbours would spoil timings."""
    return flags.v2 and flags.num_workers_per_gpu == -1 and not (flags.dual_gpu or flags.mode in _SPEED)


def _workers(flags: Flags) -> int | None:
    if _as_many_as_fit(flags):
        return None
    workers = 1 if flags.num_workers_per_gpu == -1 else flags.num_workers_per_gpu
    if workers is not None and not 1 <= workers <= _MAX_WORKERS:
        raise UsageError(f"--num_workers_per_gpu takes 1 to {_MAX_WORKERS}, or -1 for 1; not {workers}")
    if flags.dual_gpu and workers not in (None, 1):
        raise UsageError("the dual-GPU modes have one worker for a pair of GPUs: leave out --num_workers_per_gpu")
    return workers


def _listed(flags: Flags) -> list[int]:
    """The numbers in --gpu_ids; none if it leaves them open."""
    if flags.num_gpus == 0 or flags.num_gpus < -1:
        raise UsageError(f"--num_gpus takes a number above 0, or -1 for all; not {flags.num_gpus}")
    if flags.gpu_ids.strip() in ("", "-1"):
        return []
    numbers: list[int] = []
    for part in filter(str.strip, flags.gpu_ids.split(",")):
        span = _SPAN.fullmatch(part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise UsageError(f"--gpu_ids takes numbers and ranges such as 0,2,4-7, or -1; not {flags.gpu_ids!r}")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    numbers = list(dict.fromkeys(numbers))
    if flags.num_gpus not in (-1, len(numbers)):
        raise UsageError(f"--num_gpus is {flags.num_gpus}, but --gpu_ids names {len(numbers)}")
    return numbers


def _numbers(flags: Flags, listed: list[int], here: list[int]) -> list[int]:
    if missing := set(listed) - set(here):
        raise UsageError(f"--gpu_ids: there is no GPU {min(missing)}; this machine shows {', '.join(map(str, here))}")
    if flags.num_gpus > len(here):
        raise UsageError(f"--num_gpus is {flags.num_gpus}, but this machine shows {len(here)}")
    numbers = listed or (here if flags.num_gpus == -1 else here[: flags.num_gpus])
    if flags.api_config:
        numbers = numbers[: 1 + flags.dual_gpu]
    if flags.dual_gpu and len(numbers) % 2:
        raise UsageError(f"the dual-GPU modes need an even number of GPUs, not {len(numbers)}; see --gpu_ids")
    return numbers
