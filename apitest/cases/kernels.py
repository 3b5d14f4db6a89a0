"""A kernel that a case launched, as a hunt stores it with the verdict."""

from collections.abc import Collection
from typing import NamedTuple

from apitest.cases.model import ITEM_BYTES


def plain_name(operator: str) -> str:
    """An in-place operator counts as the one that it is named after."""
    return operator.rstrip("_")


class Launch(NamedTuple):
    kernel: str
    dtype: str
    # The dtypes that the kernel registers: a bit for each, in the order of `ITEM_BYTES`.
    bits: int

    @classmethod
    def of(cls, kernel: str, dtype: str, registered: Collection[str]) -> "Launch":
        return cls(kernel, dtype, sum(1 << at for at, each in enumerate(ITEM_BYTES) if each in registered))

    @property
    def registered(self) -> set[str]:
        return {each for at, each in enumerate(ITEM_BYTES) if self.bits >> at & 1}
