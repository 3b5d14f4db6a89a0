"""A device, as one reading of it."""

from collections.abc import Sequence
from dataclasses import dataclass

CPU = "cpu"
GPU = "gpu"


@dataclass(frozen=True)
class Sample:
    """`id` is `gpu.<uuid>` or `cpu.<host>`; a pool's queue for the device is `<pool>.<id>`."""

    id: str
    host: str
    kind: str
    number: int
    name: str
    total: int
    free: int


def host_id(host: str) -> str:
    return f"{CPU}.{host}"


def kind_of(device_id: str) -> str:
    return device_id.partition(".")[0]


def uuid_of(device_id: str) -> str:
    return device_id.partition(".")[2]


def visible(uuids: Sequence[str], setting: str | None) -> list[int]:
    """The indexes that a variable like CUDA_VISIBLE_DEVICES names. As in CUDA, an entry that names none ends it."""
    if setting is None:
        return list(range(len(uuids)))
    chosen: list[int] = []
    for entry in map(str.strip, setting.split(",")):
        named = [i for i, uuid in enumerate(uuids) if entry == str(i) or (entry and uuid.startswith(entry))]
        if len(named) != 1 or named[0] in chosen:
            break
        chosen += named
    return chosen
