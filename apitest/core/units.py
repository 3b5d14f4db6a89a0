"""Amounts of memory."""

MIB = 2**20
GIB = 2**30


def amount(size: float) -> str:
    return f"{size / GIB:,.1f} GiB" if abs(size) >= GIB else f"{size / MIB:.0f} MiB"
