"""A small sum with a known answer, run in a fresh process after a device fault to see if the device still works."""

import torch

from apitest.core import framework_messages
from apitest.core.interruptions import DeviceDown
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checker import Checker

_SIZE = 512


def perform(checker: Checker) -> Outcome:
    if complaint := _complaint(torch.cuda.device_count() if torch.cuda.is_available() else 0):
        raise DeviceDown(f"it failed the canary: {complaint.splitlines()[0]}")
    return Outcome(Verdict.PASS, "judge")


def _complaint(cards: int) -> str | None:
    """It uses Torch, so that a broken build of the subject cannot take good devices out of service."""
    values = torch.arange(_SIZE * _SIZE, dtype=torch.float32).reshape(_SIZE, _SIZE) % 7
    # Sums of small whole numbers are exact in any order.
    expected = (values.sum(0) * values.sum(1)).long().sum().item()
    for device in [f"cuda:{card}" for card in range(cards)] or ["cpu"]:
        try:
            there = values.to(device)
            found = torch.mm(there, there).long().sum().item()
        except RuntimeError as error:
            return str(error) if framework_messages.device_is_at_fault(error) else None
        if found != expected:
            return f"a matrix product sums to {found}, not {expected}"
    return None
