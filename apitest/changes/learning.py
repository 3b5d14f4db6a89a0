"""Learns the map of a build by watching calls of each API in it."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import islice
from queue import SimpleQueue

from apitest import catalog
from apitest.cases.kernels import plain_name
from apitest.cases.printing import print_call
from apitest.catalog import Entry
from apitest.catalog.kit import registry
from apitest.catalog.kit.forms import forms_of
from apitest.changes.api_map import ApiMap
from apitest.core.globs import Globs
from apitest.core.interruptions import Postponed
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import GIB
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.protocol import Action
from apitest.generate.sampling import sample
from apitest.supervisor.here import as_usage_errors
from apitest.supervisor.launcher import ForkServer
from apitest.supervisor.runner import Allocation, Runner
from apitest.supervisor.slot import Slot

log = logging.getLogger(__name__)

# For each form of call. Few are enough where Python code shows the other branches; that of `x + y` or `x[i]` is C++.
_CALLS, _CALLS_OF_A_SIGN = 3, 24
# The calls that an executor gets at once.
_TURN = 12
_MOST_DEATHS = 4


@dataclass
class Seen:
    """What is known of one API."""

    exists: bool = True
    ran: set[str] = field(default_factory=set)
    # The operators that its Python code names, whether or not a call got there.
    named: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    # By operator: what ran within it, or within its gradient.
    within: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    returned: int = 0
    deaths: int = 0

    def add(self, runner: Runner, api: str, lines: list[str]) -> None:
        # Most deaths are in a gradient, whose kernels are also known from other APIs and by their names.
        runner = runner.varied(backward=False, order=1) if self.deaths else runner
        try:
            end = runner.act(Action.OBSERVE, fresh=False, api=api, lines=lines)
        except Postponed as fault:
            log.warning("%s could not be watched: %s", api, str(fault).strip().splitlines()[-1])
            self.returned, self.deaths = 0, _MOST_DEATHS
            return
        if not isinstance(end, Outcome) or end.verdict == Verdict.OOM:
            self.deaths += 1
            for fewer in [lines] if self.deaths == 1 else [[line] for line in lines if len(lines) > 1]:
                if self.deaths < _MOST_DEATHS:
                    self.add(runner, api, fewer)
        elif seen := end.details.get("seen"):
            self.ran.update(seen["ran"])
            self.named.update(seen["named"])
            self.files.update(seen["files"])
            self.returned += seen["returned"]
            for operator, names in seen["within"].items():
                self.within[operator].update(names)
        else:
            self.exists = False


def learn(settings: Settings, program: str, options: Options, device: str, slots: int, globs: Sequence[str]) -> ApiMap:
    """`device` is a device's id. With `globs`, only of the APIs that match one."""
    with ForkServer(options.frameworks, program, options.env) as server, ExitStack() as stack, as_usage_errors():
        for plugin in options.plugins:
            catalog.load_plugin(plugin)
        catalog.entries()
        wanted = Globs(globs)
        apis = [api for api in dict.fromkeys(registry.names()) if not wanted or wanted.match(api.partition(" ")[0])]
        entries = [entry for api in apis if (entry := catalog.lookup(api))]
        idle: SimpleQueue[Runner] = SimpleQueue()
        for _ in range(slots):
            slot = stack.enter_context(closing(Slot(server.address, settings.start_seconds)))
            idle.put(Runner(slot, options, Allocation([device], GIB)))

        def watch(entry: Entry) -> Seen:
            runner = idle.get()
            try:
                return _watched(runner, entry)
            finally:
                idle.put(runner)

        # Its threads end last, since an executor may die with the thread that asked for it.
        threads = stack.enter_context(ThreadPoolExecutor(slots))
        return _joined(entries, list(threads.map(watch, entries)))


def _watched(runner: Runner, entry: Entry) -> Seen:
    seen = Seen()
    seen.add(runner, entry.api, [])
    calls = _CALLS_OF_A_SIGN if entry.api.endswith("__") else _CALLS
    lines = map(print_call, sample(entry, calls * max(2, len(forms_of(entry)))))
    while seen.exists and seen.deaths < _MOST_DEATHS and (turn := list(islice(lines, _TURN))):
        seen.add(runner, entry.api, turn)
    return seen


def _joined(entries: Sequence[Entry], sights: Sequence[Seen]) -> ApiMap:
    """A function, its method and their in-place forms mostly share their code, so each gets what any of them showed."""
    present = [(entry, seen) for entry, seen in zip(entries, sights, strict=True) if seen.exists]
    within: dict[str, set[str]] = defaultdict(set)
    twins: dict[object, set[str]] = defaultdict(set)
    for entry, seen in present:
        twins[_family(entry)] |= seen.ran | seen.named
        for operator, names in seen.within.items():
            within[operator] |= names
    operators = [twins[_family(entry)] for entry, _ in present]
    return ApiMap(
        [entry.api for entry, _ in present],
        _inverted(names.union(*(within[name] for name in names)) for names in operators),
        _inverted(seen.files for _, seen in present),
        [at for at, (entry, seen) in enumerate(present) if _is_unseen(entry, seen)],
        [entry.api for entry, seen in zip(entries, sights, strict=True) if not seen.exists],
    )


def _is_unseen(entry: Entry, seen: Seen) -> bool:
    """A function's code can be read though all its calls die. That of an object or a sign must run to be found."""
    is_readable = not (entry.usage or entry.api.endswith("__"))
    return not seen.returned and (not (seen.ran or seen.named) or (seen.deaths > 0 and not is_readable))


def _family(entry: Entry) -> tuple[object, str]:
    return entry.function, plain_name(entry.api.rpartition(".")[2])


def _inverted(names: Iterable[set[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, each in enumerate(names):
        for name in each:
            places[name].append(at)
    return places
