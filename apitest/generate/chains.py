"""Makes programs for a hunt. Each is a program that passed, with one more step on the results that it reported."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from apitest import catalog
from apitest.cases.model import Call, Earlier, Program, TensorSpec, Where
from apitest.catalog import Entry
from apitest.catalog.kit import patterns, sparse, usually
from apitest.catalog.kit.choices import Choices
from apitest.catalog.kit.forms import Form, forms_of
from apitest.catalog.kit.signature import Purpose
from apitest.core import framework_messages
from apitest.core.results import Result
from apitest.core.verdicts import Verdict
from apitest.generate import construct, varying
from apitest.generate.feedback import Intent, Made
from apitest.generate.fuzz import Reach, is_small, note_fault

_ROUND, _FIRST_ROUND = 256, 64
_MOST_ELEMENTS = 1 << 12
_ATTEMPTS = 40
# How many passing programs of each length wait to be grown.
_MOST_KEPT = 512
# The shares of steps that take a view, write in place, work elementwise, and do anything else.
_SHARES = {"view": 0.25, "write": 0.22, "elementwise": 0.2, "other": 0.33}
# Where only some APIs are asked for: the share of later steps that are theirs.
_ASKED_SHARE = 0.35


@dataclass(frozen=True)
class Value:
    """A tensor that a further step may take."""

    source: Earlier | TensorSpec
    spec: TensorSpec
    writable: bool = True
    # How many results its step has, if they must be unpacked.
    among: int = 0


@dataclass(frozen=True, slots=True)
class Chain(Made):
    steps: tuple[Call, ...] = ()
    unpacked: tuple[int, ...] = ()
    values: tuple[Value, ...] = ()


class ChainFuzzer:
    def __init__(self, apis: Sequence[str], others: Sequence[str], seed: int, most_steps: int) -> None:
        """Each program starts with one of `apis`, and may go on with `others`."""
        self.reach = Reach()
        self._random = Random(f"{seed} chains")
        self._asked, self._others = _by_kind(apis), _by_kind(others)
        self._most_steps = most_steps
        self._kept: dict[int, list[Chain]] = {}
        # By API: the steps that passed, and those that did not.
        self._passed: Counter[str] = Counter()
        self._stopped: Counter[str] = Counter()
        self._absent: set[str] = set()

    @property
    def can_begin(self) -> bool:
        return bool(self._asked)

    @property
    def apis(self) -> int:
        entries = (entry for kinds in (self._asked, self._others) for each in kinds.values() for entry in each)
        return len({entry.api for entry in entries} - self._absent)

    def learn(self, made: Made, result: Result) -> None:
        assert isinstance(made, Chain)
        self.reach.add(made, result)
        if result.verdict != Verdict.PASS:
            api = made.steps[result.details.get("step", 0) - 1].api
            self._stopped[api] += 1
            self._absent |= {api} if framework_messages.NO_SUCH_API.match(result.message) else set()
            return
        self._passed[made.api] += 1
        values = [each for each in made.values if isinstance(each.source, TensorSpec)]
        for step, item, among, shape, dtype, writable in result.details.get("results", ()):
            spec = TensorSpec(tuple(shape), dtype)
            values += [Value(Earlier(step, item), spec, writable, among)] * (0 < spec.numel <= _MOST_ELEMENTS)
        if values and len(made.steps) < self._most_steps:
            kept = self._kept.setdefault(len(made.steps), [])
            kept[:] = [*kept[1 - _MOST_KEPT :], replace(made, values=tuple(values))]

    def round(self) -> Iterator[tuple[Call, Made]]:
        random = self._random
        for _ in range(_ROUND if self._kept else _FIRST_ROUND):
            kept = self._kept.get(random.choice([0, *(length for length, each in sorted(self._kept.items()) if each)]))
            parent = random.choice(kept) if kept else None
            if kept and parent and len(kept) > 8 and random.random() < 0.7:
                kept.remove(parent)
            if chain := self._grown(parent):
                yield Program.of(chain.steps, chain.unpacked), chain

    def _entry(self, first: bool) -> Entry | None:
        random = self._random
        kinds = self._asked if first or not self._others or random.random() < _ASKED_SHARE else self._others
        entry = random.choice(kinds[random.choices(list(kinds), [_SHARES[kind] for kind in kinds])[0]])
        # Paddle may have no such method or in-place form. A single call finds that out.
        if not (first or self._others or self._passed[entry.api] or entry.api in catalog.entries()):
            return None
        # An API that mostly stops its programs would hide the steps after it.
        wanted = random.random() * self._stopped[entry.api] ** 2 < (1 + self._passed[entry.api] / 8) / 2
        return entry if wanted and entry.api not in self._absent and entry.api not in self.reach.faults else None

    def _grown(self, parent: Chain | None) -> Chain | None:
        for _ in range(_ATTEMPTS):
            if entry := self._entry(first=parent is None):
                try:
                    chain = self._with_step(parent, entry) if parent else self._begun(entry)
                except Exception as error:
                    # A description may well fail on sizes that it did not choose.
                    if parent is None:
                        note_fault(self.reach, entry.api, error)
                    continue
                if chain and _is_plain(chain.steps[-1]):
                    return chain
        return None

    def _begun(self, entry: Entry) -> Chain | None:
        form = self._random.choice(forms_of(entry))
        call = _made(entry, construct.choosing(entry, form, self._random.choice(form.sure), self._random))
        values = []
        if free := _free_operands(entry, call):
            spec, where = free[0]
            leaf = replace(spec, name="x")
            call = varying.with_tensors_at(call, {where: leaf})
            values = [Value(leaf, spec)] * _keeps_form(entry)
        return _chain(entry, (call,), (0,), values)

    def _with_step(self, parent: Chain, entry: Entry) -> Chain | None:
        random = self._random
        # Mostly the newest result, so that programs are deep.
        value = parent.values[-1] if random.random() < 0.5 else random.choice(parent.values)
        form = random.choice(forms_of(entry))
        dtype, moves = value.spec.dtype, entry.exact and "float32" in form.sure
        if not (dtype in form.sure or (moves and dtype in form.possible and dtype in ("int32", "int64"))):
            return None
        choices = construct.choosing(entry, form, dtype, random)
        if not _bound_to(entry, form, choices, value.spec):
            return None
        call, taken = _made(entry, choices), dict[Where, Value]()
        for spec, where in _free_operands(entry, call):
            alike = [each for each in parent.values if (each.spec.shape, each.spec.dtype) == (spec.shape, spec.dtype)]
            # An operand in the memory that is being written would make the result depend on the order of the writes.
            if spec.name or (alike and random.random() < (0.15 if _writes(entry) else 0.7)):
                taken[where] = value if spec.name else random.choice(alike)
        if value not in taken.values() or (_writes(entry) and not value.writable):
            return None
        unpacked = list(parent.unpacked)
        for each in taken.values():
            if isinstance(each.source, Earlier):
                unpacked[each.source.step] = each.among
        if 1 in unpacked:
            return None  # a list of one result cannot be unpacked
        call = call.changed(lambda spec, where: taken[where].source if where in taken else spec, TensorSpec)
        return _chain(entry, (*parent.steps, call), (*unpacked, 0), parent.values * _keeps_form(entry))


def _chain(entry: Entry, steps: tuple[Call, ...], unpacked: tuple[int, ...], values: Sequence[Value]) -> Chain:
    return Chain(entry.api, frozenset(), Intent.VALID, steps, unpacked, tuple(values))


def _by_kind(apis: Sequence[str]) -> dict[str, list[Entry]]:
    kinds: dict[str, list[Entry]] = {}
    for entry in filter(None, map(catalog.lookup, apis)):
        odd = (
            entry.random or entry.gpu_only or entry.shape_only or entry.evaluate or entry.overruns or entry.sees_storage
        )
        is_sparse = "sparse" in entry.api or any(isinstance(each, sparse) for each in entry.domains.values())
        if odd or is_sparse or "._C_ops." in entry.api:
            continue
        if entry.usage and entry.usage.purpose is not Purpose.LAYER:
            continue
        is_view = entry.view or "view" in entry.conditions
        kind = "write" if _writes(entry) else "view" if is_view else "elementwise" if entry.elementwise else "other"
        kinds.setdefault(kind, []).append(entry)
    return kinds


def _writes(entry: Entry) -> bool:
    return bool(entry.overwritten or (entry.writes and not entry.usage and "writes" not in entry.conditions))


def _keeps_form(entry: Entry) -> bool:
    """An in-place call may give its target another shape or dtype, and only results are reported."""
    return not entry.overwritten


def _made(entry: Entry, choices: Choices) -> Call:
    return construct.call_of(entry, {name: getattr(choices, name) for name in entry.signature.names})


def _is_plain(step: Call) -> bool:
    """Single calls are where empty and large tensors are tried."""
    return is_small(step) and all(0 < each.numel <= _MOST_ELEMENTS for each in catalog.tensors_of(step))


def _takes_any_values(entry: Entry, name: str) -> bool:
    domain = entry.domains.get(name)
    return name not in entry.signature.plain and (domain is None or isinstance(domain, usually) or entry.elementwise)


def _free_operands(entry: Entry, call: Call) -> list[tuple[TensorSpec, Where]]:
    plan = entry.signature.plan(call.args, call.kwargs)
    return [(spec, at) for spec, at in varying.operands_of(entry, call) if _takes_any_values(entry, plan[at[0]])]


def _bound_to(entry: Entry, form: Form, choices: Choices, spec: TensorSpec) -> bool:
    """Makes the call's first tensor this one, and the sizes that its pattern names its sizes."""
    names = entry.usage.used if entry.usage else entry.signature.names
    name = entry.overwritten or next((each for each in names if each and form.arguments[each].rule), None)
    rule = form.arguments[name].rule if name else None
    if not (name and rule and isinstance(rule.shape, str) and _takes_any_values(entry, name)):
        return False
    ways = [
        (words, known)
        for words in patterns.alternatives(rule.shape)
        for known, _ in patterns.matches([word.replace("~", "*") for word in words], spec.shape, {})
    ]
    if not ways:
        return False
    words, known = choices.pick(ways)
    choices.known |= known
    made = getattr(choices, name)
    first = made[0] if isinstance(made, list) and made else made
    computed = any("*" in word[1:] or word[0] == "<" for word in words) or first is not made
    if not isinstance(first, TensorSpec) or first.dtype != spec.dtype or (computed and first.shape != spec.shape):
        return False
    marked = replace(spec, name="taken")
    choices.known[name] = marked if first is made else [marked, *made[1:]]
    return True
