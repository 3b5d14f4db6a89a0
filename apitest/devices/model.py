"""A device, as one reading of it."""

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
