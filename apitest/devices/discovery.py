"""Chooses the devices that `--devices` names, and how many slots each gets."""

import logging
import re
from collections.abc import Collection

from apitest.core.errors import UsageError
from apitest.core.units import GIB
from apitest.devices import host, nvidia, vendors
from apitest.devices.model import CPU, GPU, Sample, uuid_of

log = logging.getLogger(__name__)

_GPU_SLOTS = 8
# A slot needs room for its process and a small lease.
_MEMORY_PER_SLOT = {CPU: 1 * GIB, GPU: 8 * GIB}


def sample_all(host_name: str) -> list[Sample]:
    return [host.sample(host_name), *(nvidia.samples(host_name) or vendors.samples(host_name))]


def sample_of(host_name: str, ids: Collection[str]) -> list[Sample]:
    """Those of these devices that give a reading."""
    return [sample for sample in sample_all(host_name) if sample.id in ids]


def choose(host_name: str, wanted: str | None) -> list[Sample]:
    """`cpu`, `gpu` or `gpu:0,2-3`. With no wish, every GPU, or else the CPU."""
    cpu, *gpus = sample_all(host_name)
    troubles = [] if wanted == CPU else nvidia.troubles()
    if troubles and not gpus:
        raise UsageError(f"{'; '.join(troubles)}. See `nvidia-smi`, or use --devices cpu to test the CPU")
    for trouble in troubles:
        log.warning("%s, so it is left out", trouble)
    if wanted == CPU or (wanted is None and not gpus):
        return [cpu]
    match = re.fullmatch(r"gpu(?::(\d{1,4}(?:-\d{1,4})?(?:,\d{1,4}(?:-\d{1,4})?)*))?", wanted or GPU)
    if not match:
        raise UsageError(f"--devices takes cpu, gpu, or GPUs by number such as gpu:0,2-3; not {wanted!r}")
    if not gpus:
        raise UsageError("no GPU was found: use --devices cpu, or see `apitest doctor`")
    if not match[1]:
        return gpus
    spans = [[int(end) for end in part.split("-")] for part in match[1].split(",")]
    numbers = {number for span in spans for number in range(min(span), max(span) + 1)}
    if missing := numbers - {gpu.number for gpu in gpus}:
        raise UsageError(
            f"there is no GPU {min(missing)}: this machine shows {', '.join(str(gpu.number) for gpu in gpus)}"
        )
    return [gpu for gpu in gpus if gpu.number in numbers]


def named(name: str, here: list[Sample], known: Collection[str]) -> str:
    """The id of a device of the fleet, from its start or its UUID's; or of one here, from `cpu` or `gpu:N`."""
    nearby = {CPU if sample.kind == CPU else f"{GPU}:{sample.number}": sample.id for sample in here}
    if found := (name if name in known else nearby.get(name)):
        return found
    matches = sorted(each for each in known if name and (each.startswith(name) or uuid_of(each).startswith(name)))
    if len(matches) != 1:
        problem = f"could be {' or '.join(matches[:3])}" if matches else "is no device"
        raise UsageError(f"{name!r} {problem}; `apitest devices` lists them")
    return matches[0]


def default_slots(chosen: list[Sample]) -> int:
    """A slot keeps a core busy, also on a GPU, where small cases are bound by the host."""
    kind = chosen[0].kind
    by_memory = min(device.total for device in chosen) // _MEMORY_PER_SLOT[kind]
    by_cores = host.cores() if kind == CPU else min(_GPU_SLOTS, host.cores() // len(chosen))
    return max(1, min(by_memory, by_cores))
