"""The search itself. It knows nothing of builds: only each position's state, which is costly to ask for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from apitest.bugs.bisect.failures import State


@dataclass(frozen=True)
class Change:
    """`after` is the first position that is known to be in the state `to`, and `before` the last in the other.

    Those between them cannot say. Where one is None, nor can any on that side.
    """

    to: State
    before: int | None
    after: int | None

    def candidates(self, count: int) -> range:
        """Where the change may be."""
        return range(0 if self.before is None else self.before + 1, count if self.after is None else self.after + 1)


def search(count: int, state: Callable[[int], State]) -> Change | None:
    """None if the ends do not differ. `state` is asked for some positions many times."""

    def first_that_says(positions: Iterable[int]) -> int | None:
        return next((at for at in positions if state(at) is not State.UNKNOWN), None)

    low, high = first_that_says(range(count)), first_that_says(reversed(range(count)))
    if low is None or high is None:
        return None
    if (new := state(high)) is state(low):
        # If they fail, the change may lie among those that cannot say.
        if new is State.CLEAN or (low, high) == (0, count - 1):
            return None
        return Change(State.FAILS, None, low) if low else Change(State.CLEAN, high, None)
    while (middle := first_that_says(_from_the_middle(low, high))) is not None:
        low, high = (low, middle) if state(middle) is new else (middle, high)
    return Change(new, low, high)


def _from_the_middle(low: int, high: int) -> list[int]:
    """Builds that cannot say mostly stand together, so the halves' middles come before the middle's neighbours."""
    order, spans = [], [(low, high)]
    for start, stop in spans:
        if stop - start > 1:
            order.append(middle := (start + stop) // 2)
            spans += [(start, middle), (middle, stop)]
    return order
