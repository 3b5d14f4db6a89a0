"""Kunlun and Iluvatar cards, from the tables that their smi programs print."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apitest.devices.model import GPU, Sample, uuid_of, visible

_CUDA_VARIABLE = "CUDA_VISIBLE_DEVICES"
_ROW = re.compile(r"\|\s*(\d+)\s+([A-Za-z][^|]*?)(?:\s{2,}|\s*\||\s*$)")
_MEMORY = re.compile(r"(\d+)\s*MiB\s*/\s*(\d+)\s*MiB")
_MEMORY_WITHIN = 7
_SMI_SECONDS = 4


class Vendor(NamedTuple):
    name: str
    program: str
    # What tells a process which cards it may use.
    variable: str


VENDORS = (Vendor("kunlun", "xpu-smi", "XPU_VISIBLE_DEVICES"), Vendor("iluvatar", "ixsmi", _CUDA_VARIABLE))
VARIABLES = {_CUDA_VARIABLE, *(vendor.variable for vendor in VENDORS)}


class Card(NamedTuple):
    index_: int
    name: str
    used_mib: int
    total_mib: int


def samples(host: str) -> list[Sample]:
    """The cards of the first vendor that shows any. The tables give no UUID, so ids hold the host and the index."""
    for vendor in VENDORS:
        try:
            done = subprocess.run([vendor.program], capture_output=True, errors="replace", timeout=_SMI_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            continue
        if cards := {card.index_: card for card in read_table(done.stdout)}:
            allowed = visible([""] * (max(cards) + 1), os.environ.get(vendor.variable))
            return [_sample(host, vendor, number, cards[at]) for number, at in enumerate(allowed) if at in cards]
    return []


def _sample(host: str, vendor: Vendor, number: int, card: Card) -> Sample:
    total, free = card.total_mib << 20, max(0, card.total_mib - card.used_mib) << 20
    return Sample(f"{GPU}.{vendor.name}-{host}-{card.index_}", host, GPU, number, card.name, total, free)


def read_table(text: str) -> Iterator[Card]:
    lines = text.partition("Processes:")[0].splitlines()
    rows = [(at, row) for at, line in enumerate(lines) if (row := _ROW.match(line.strip()))]
    # A card that shows no memory must not be given the next one's.
    for (at, row), end in zip(rows, [*(at for at, _ in rows[1:]), len(lines)], strict=False):
        if memory := _MEMORY.search("\n".join(lines[at : min(end, at + 1 + _MEMORY_WITHIN)])):
            yield Card(int(row[1]), row[2], int(memory[1]), int(memory[2]))


def visibility(device_ids: Sequence[str]) -> dict[str, str]:
    """The environment in which a process sees these cards, in this order, and no others."""
    names = [uuid_of(device_id) for device_id in device_ids]
    for vendor in VENDORS:
        if names and names[0].startswith(f"{vendor.name}-"):
            return {_CUDA_VARIABLE: "", vendor.variable: ",".join(name.rpartition("-")[2] for name in names)}
    return {_CUDA_VARIABLE: ",".join(names)}
