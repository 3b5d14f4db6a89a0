"""Makes the lines of a hunt, a round at a time. They follow from the seed and the verdicts that it is told of."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from apitest import catalog
from apitest.cases.kernels import Launch
from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit.choices import Choices
from apitest.catalog.kit.forms import Form, forms_of
from apitest.core.results import Result
from apitest.generate import breaking, construct, feedback, ties, varying
from apitest.generate.feedback import UNSURE, Intent, Knowledge, Made

log = logging.getLogger(__name__)

# The share of calls that break one rule, where the description has any.
BROKEN_SHARE = 0.15
# The share that tries a dtype that is not known to work.
_TRY_SHARE = 0.08
# The most elements in a call's inputs, and the most bytes in an output whose size the catalog knows.
MOST_ELEMENTS, _MOST_OUTPUT = 1 << 18, 1 << 23
_ATTEMPTS = 24
_FIRST_ROUND, _LARGEST_ROUND, _LARGEST_PER_API = 32, 768, 8
# An API's description has this many faults before the hunt gives the API up.
_MOST_FAULTS = 20


@dataclass
class Reach:
    """What a hunt has got to."""

    apis: set[str] = field(default_factory=set)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    # For each kernel that was launched, how many dtypes it registers.
    registered: dict[str, int] = field(default_factory=dict)
    kernels_in_build: int = 0
    calls: Counter[Intent] = field(default_factory=Counter)
    accepted: Counter[Intent] = field(default_factory=Counter)
    # By API: what its description raised.
    faults: dict[str, str] = field(default_factory=dict)

    def add(self, made: Made, result: Result) -> None:
        self.calls[made.intent] += 1
        if feedback.is_accepted(result):
            self.accepted[made.intent] += 1
            self.apis.add(made.api)
        for launch in (Launch(*each) for each in result.details.get("kernels", ())):
            self.pairs.add((launch.kernel, launch.dtype))
            self.registered[launch.kernel] = launch.bits.bit_count()
        self.kernels_in_build = result.details.get("kernels_in_build", self.kernels_in_build)


class Source(Protocol):
    """What a hunt takes its lines from."""

    reach: Reach

    @property
    def apis(self) -> int: ...

    def learn(self, made: Made, result: Result) -> None: ...

    def round(self) -> Iterator[tuple[Call, Made]]: ...


class Target:
    """One API of a hunt. It has random numbers of its own, so its calls do not depend on the other APIs' verdicts."""

    def __init__(self, entry: Entry, examples: Sequence[Call], seed: int, worth: float, learns: bool) -> None:
        self.entry = entry
        self.knowledge = Knowledge()
        self.faults = 0
        self.credit = 0.0
        self.asked = 0
        self._examples, self._worth, self._learns = examples, worth, learns
        self._random = Random(f"{seed} {entry.api}")
        self._forms: list[Form] = []

    @property
    def weight(self) -> float:
        """Its share of a round, beside the other APIs'."""
        known = self.knowledge
        if known.absent or self.faults >= _MOST_FAULTS:
            return 0.0
        if not known.judged and self.entry.api not in catalog.entries():
            return 0.0 if self.asked else 0.1  # Paddle may have no such form
        barren = known.judged > 8 and not known.results
        deaths = sum(count for count, _ in known.deaths.values())
        return self._worth * (0.02 if barren else 1) / (1 + 20 * deaths / (known.judged + 50))

    def next_call(self) -> tuple[Call, Made] | None:
        self._forms = self._forms or forms_of(self.entry)
        self.asked += 1
        breaks = self.asked > 1 and self._random.random() < BROKEN_SHARE
        best: tuple[float, Call, Made] | None = None
        for _ in range(_ATTEMPTS):
            call, made = self._made(*self._origin_and_dtype(breaks), breaks)
            if not is_small(call):
                continue
            appetite = self.knowledge.appetite(made.traits)
            if (taken := self._random.random() < appetite) or best is None or appetite > best[0]:
                best = appetite, call, made
            if taken:
                break
        if best is None:
            return None
        self.knowledge.tried.update(self.knowledge.unproven(best[2].traits))
        return best[1:]

    def _origin_and_dtype(self, breaks: bool) -> tuple[int, str]:
        """The origin is the index of a form, or of an example after those."""
        random, known = self._random, self.knowledge
        origin = random.randrange(len(self._forms))
        form = self._forms[origin]
        if self._examples and not breaks and random.random() < 0.5:
            origin = len(self._forms) + random.randrange(len(self._examples))
        proven = [each for each in form.possible if each in form.sure or known.accepted[f"{UNSURE}in {each}"]]
        untried = [each for each in form.possible if each not in proven and not known.is_spent(f"{UNSURE}in {each}")]
        # A dtype that its kernels register is likely to work, so it is tried at once.
        likely = [each for each in untried if each in known.registered and self._learns]
        if untried and self.asked > 1 and not breaks and random.random() < (0.5 if likely else _TRY_SHARE):
            return origin, random.choice(likely or untried)
        return origin, form.sure[0] if self.asked == 1 or random.random() < 0.2 else random.choice(proven)

    def _made(self, origin: int, dtype: str, breaks: bool) -> tuple[Call, Made]:
        entry = self.entry
        form = self._forms[min(origin, len(self._forms) - 1)]
        choices = construct.choosing(entry, form, dtype, self._random)
        if origin >= len(self._forms):
            call = self._from_example(self._examples[origin - len(self._forms)], dtype, choices)
        else:
            values = {name: getattr(choices, name) for name in entry.signature.names}
            if breaks and (found := breaking.broken(entry, form, values, choices)):
                return found[1], Made(entry.api, frozenset({f"breaks {found[0]}"}), Intent.BROKEN)
            call = construct.call_of(entry, values)
        plain = {tensor.dtype for tensor in call.tensors()}
        call = varying.varied(entry, call, choices) if self.asked > 1 else call
        traits = feedback.traits_of(entry, call) | {f"origin {origin}"}
        traits.add(f"{UNSURE * (dtype not in form.sure)}in {dtype}")
        operands = [tensor.dtype for tensor, _ in varying.operands_of(entry, call)]
        if not set(operands) <= plain:
            traits.add(f"{UNSURE}mixing {' '.join(dict.fromkeys(operands))}")
        if entry.api not in catalog.entries():
            traits.add(f"{UNSURE}exists")
        intent = Intent.TRY if self.knowledge.unproven(frozenset(traits)) else Intent.VALID
        return call, Made(entry.api, frozenset(traits), intent)

    def _from_example(self, call: Call, dtype: str, choices: Choices) -> Call:
        if choices.chance(0.4):
            call = varying.with_dtype(call, dtype)
        tied = ties.ties(call)
        if tied and choices.chance(0.6):
            call = ties.with_size(call, choices.pick(sorted(tied, key=min)), choices.fresh_size())
        return call


class Fuzzer:
    def __init__(
        self,
        apis: Sequence[str],
        examples: dict[str, list[Call]],
        seed: int,
        learns: bool = True,
        shares: Mapping[str, float] = {},
    ) -> None:
        """Without `learns`, it pays no heed to the dtypes that an API's kernels register. `shares` favour some APIs."""
        self.reach = Reach()
        entries = [entry for api in apis if (entry := catalog.lookup(api))]
        names = Counter(entry.function for entry in entries)
        self._targets = {}
        for entry in entries:
            # An API with more parameters has more ways to go wrong, and the names of one function share them.
            worth = (1 + min(len(entry.signature.names), 9) / 2) / math.sqrt(names[entry.function])
            worth /= 2 if entry.api.startswith("paddle.Tensor.") and entry.api not in catalog.entries() else 1
            worth *= shares.get(entry.api, 1)
            self._targets[entry.api] = Target(entry, examples.get(entry.api, ()), seed, worth, learns)
        self._rounds = 0
        self._order = Random(seed)

    @property
    def apis(self) -> int:
        """How many of its APIs are known to exist."""
        written = catalog.entries()
        return sum(
            not t.knowledge.absent and bool(t.knowledge.judged or api in written) for api, t in self._targets.items()
        )

    def learn(self, made: Made, result: Result) -> None:
        self.reach.add(made, result)
        self._targets[made.api].knowledge.learn(made, result)

    def round(self) -> Iterator[tuple[Call, Made]]:
        """Rounds grow, so that the first verdicts soon count. The APIs take turns, so any start of one is fair."""
        count = len(self._targets)
        size = min(
            max(_FIRST_ROUND, count // 3) << min(self._rounds // 2, 8), max(_LARGEST_ROUND, _LARGEST_PER_API * count)
        )
        self._rounds += 1
        weights = [(target, weight) for target in self._targets.values() if (weight := target.weight)]
        total = sum(weight for _, weight in weights)
        turns = []
        for target, weight in weights:
            target.credit += size * weight / total
            calls = (
                round(target.credit)
                if target.asked or target.entry.api in catalog.entries()
                else int(target.credit > 0.5)
            )
            target.credit = min(target.credit - calls, 1)
            turns += [((at + self._order.random()) / calls, target) for at in range(calls)]
        for _, target in sorted(turns, key=lambda turn: turn[0]):
            try:
                made = target.faults < _MOST_FAULTS and target.next_call()
            except Exception as error:
                target.faults += 1
                note_fault(self.reach, target.entry.api, error)
            else:
                yield from [made] if made else ()


def note_fault(reach: Reach, api: str, error: Exception) -> None:
    if api not in reach.faults:
        cause = reach.faults[api] = f"{type(error).__name__}: {error}"[:200]
        log.warning("the catalog's description of %s is at fault, not Paddle: %s", api, cause)


def is_small(call: Call) -> bool:
    tensors = catalog.tensors_of(call)
    if any(size < 0 for tensor in tensors for size in tensor.shape):
        return False
    return sum(each.numel for each in tensors) <= MOST_ELEMENTS and (catalog.output_bytes(call) or 0) <= _MOST_OUTPUT
