"""A small sum with a known answer, run in a fresh process after a device fault to see if the device still works."""

import re

_SIZE = 512
_OUT_OF_ORDER = re.compile(r"busy or unavailable|GPU is lost|No CUDA GPUs are available|CUDA unknown error|CUDA error")


def device_is_at_fault(error: Exception) -> bool:
    """Whether an error from starting a context says that the card is out of order, rather than full."""
    return bool(_OUT_OF_ORDER.search(str(error))) and "out of memory" not in str(error)


def complaint(cards: int) -> str | None:
    """It uses Torch, so that a broken build of the subject cannot take good devices out of service."""
    import torch

    values = torch.arange(_SIZE * _SIZE, dtype=torch.float32).reshape(_SIZE, _SIZE) % 7
    # Sums of small whole numbers are exact in any order.
    expected = (values.sum(0) * values.sum(1)).long().sum().item()
    for device in [f"cuda:{card}" for card in range(cards)] if cards and torch.cuda.is_available() else ["cpu"]:
        try:
            there = values.to(device)
            found = torch.mm(there, there).long().sum().item()
        except RuntimeError as error:
            return str(error) if device_is_at_fault(error) else None
        if found != expected:
            return f"a matrix product sums to {found}, not {expected}"
    return None
