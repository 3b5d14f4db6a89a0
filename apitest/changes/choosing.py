"""Chooses the APIs that reach the changed files, and says why."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apitest.changes import cpp_reach, cpp_tree
from apitest.changes.api_map import ApiMap
from apitest.changes.checkout import Checkout
from apitest.changes.definitions import Definitions, definitions_in, names_of

_PACKAGE = "python/paddle/"
# What is no part of a build. Whatever this does not name may be one.
_INERT = re.compile(
    r"(docs?|tests?|tools|ci|r|security|\.github)/.*|(?!paddle/|python/)(?!.*(CMakeLists|requirements))[^/]*\.txt"
    r"|(.*/)?(.+\.(md|rst|pyi|png|jpe?g|gif|svg|pdf|ipynb)|(LICENSE|NOTICE|AUTHORS|CODEOWNERS|README)[^/]*"
    r"|\.(gitignore|gitattributes|dockerignore|editorconfig|clang-\w+|flake8|pre-commit-config\.yaml|cmake-format\.py))"
)
# Such files decide on import what other APIs are, so it is not enough to know which calls run their functions.
_WIRING = re.compile(r"base/.*|(.*/)?__init__\.py")
# Paddle launches kernels such as `cast` and `full` by itself, in calls that no sample is sure to hold.
_COMMON = 500
# Once every API is chosen, following further files only refines a hunt's shares.
_MOST_FOLLOWED = 100
_BACKENDS = {"cpu": {"CPU", "ONEDNN"}, "gpu": {"GPU", "GPUDNN", "KPS", "CUDA"}}


@dataclass
class Reason:
    """What one changed file leads to."""

    path: str
    apis: set[str] = field(default_factory=set)
    # Further APIs, whose code has a sign such as `+` that reaches the file if it meets a tensor.
    by_signs: set[str] = field(default_factory=set)
    how: list[str] = field(default_factory=list)
    # Why any other API may reach it too, if so.
    doubt: str | None = None
    # What the run will not test, although the file is mapped.
    gaps: list[str] = field(default_factory=list)


@dataclass
class Choice:
    reasons: list[Reason]
    # The files that are no part of a build.
    inert: list[str]
    # None if no file needed it.
    learned: ApiMap | None

    @property
    def is_everything(self) -> bool:
        return any(reason.doubt for reason in self.reasons)

    @cached_property
    def unseen(self) -> set[str]:
        return self.learned.named(self.learned.unseen) if self.learned else set()

    @cached_property
    def apis(self) -> set[str]:
        return self.unseen.union(*(reason.apis | reason.by_signs for reason in self.reasons))

    @property
    def left_out(self) -> frozenset[str]:
        """Only what is known not to reach the change, so an API that the map lacks is not."""
        if self.is_everything or not self.learned:
            return frozenset()
        return frozenset({*self.learned.apis, *self.learned.absent} - self.apis)

    def shares(self, apis: Sequence[str]) -> dict[str, float]:
        """Each file gets the same part of a hunt, so that one which all APIs reach does not drown a kernel."""
        shares = Counter(dict.fromkeys(apis, 0.1 / len(apis)))
        groups = [reason.apis & shares.keys() for reason in self.reasons]
        groups += [set(apis)] * any(reason.doubt or reason.by_signs for reason in self.reasons)
        for group in {*map(frozenset, groups)}:
            shares.update(dict.fromkeys(group, 1 / max(len(group), 1)))
        return {api: round(share, 9) for api, share in shares.items()}


class Chooser:
    def __init__(self, checkout: Checkout, learn: Callable[[], ApiMap], device: str, order: int) -> None:
        """`learn` is called only if a file needs the map. `device` is the kind that the run is on, if that is known."""
        self._checkout, self._learn, self._device, self._order = checkout, learn, device, order
        self._definitions = Definitions(checkout)
        self._learned: ApiMap | None = None

    @property
    def _map(self) -> ApiMap:
        self._learned = self._learned or self._learn()
        return self._learned

    @cached_property
    def _tree(self) -> cpp_tree.CppTree:
        return cpp_tree.CppTree(self._checkout)

    def choose(self, paths: Sequence[str]) -> Choice:
        reasons: list[Reason] = []
        widened = False
        for path in (path for path in paths if not is_inert(path)):
            skipped = widened and len(reasons) >= _MOST_FOLLOWED
            reasons.append(Reason(path, doubt="it is one of many") if skipped else self._reason(path))
            widened |= bool(reasons[-1].doubt)
        return Choice(reasons, list(filter(is_inert, paths)), self._learned)

    def _reason(self, path: str) -> Reason:
        reason = Reason(path)
        if path.startswith(_PACKAGE) and path.endswith(".py"):
            self._of_python(reason, path.removeprefix(_PACKAGE))
        elif path.startswith("paddle/") and path.endswith(".yaml"):
            self._of_definitions(reason)
        elif path.startswith("paddle/") and path.endswith(cpp_tree.SOURCES) and path in self._tree.data:
            self._of_cpp(reason)
        else:
            reason.doubt = "it may be part of the build, and is no kernel, definition or Python file of the package"
        if not reason.apis:
            reason.doubt = reason.doubt or "no API was seen to reach it"
        else:
            # `__radd__` and `__iadd__` have the sign of `__add__`.
            methods = {api.rpartition(".")[2] for api in reason.apis if api.endswith("__")}
            methods |= {f"__{method[3:]}" for method in methods if method[2] in "ri"}
            places = (place for method in methods for place in self._map.by_operator.get(method, ()))
            reason.by_signs = self._map.named(places) - reason.apis
        return reason

    def _of_python(self, reason: Reason, file: str) -> None:
        if _WIRING.fullmatch(file):
            reason.doubt = "it sets up other parts of Paddle when it is imported"
        elif apis := self._map.named(self._map.by_file.get(file, ())):
            reason.apis, reason.how = apis, ["Python code"]

    def _of_definitions(self, reason: Reason) -> None:
        versions = [self._checkout.read(reason.path), *self._checkout.earlier(reason.path)]
        if defined := [each for version in versions for each in definitions_in(reason.path, version)]:
            kernels = {name for each in defined for name in each.uses}
            self._add(reason, names_of(defined, self._map.by_operator) | (kernels & self._map.by_operator.keys()))
            reason.how.append(f"defines {listed({each.name for each in defined})}")

    def _of_cpp(self, reason: Reason) -> None:
        definitions, earlier = self._definitions, self._checkout.earlier(reason.path)
        reach = cpp_reach.follow(self._tree, reason.path, earlier, lambda names: bool(definitions.using(names)))
        reason.doubt, unlaunched = reach.doubt, set()
        for words, kernels in (
            ("registers", reach.own),
            ("is included by the kernels", reach.including),
            ("is called by the kernels", reach.calling),
        ):
            reason.how += [f"{words} {listed(kernels)}"] * bool(kernels)
            for kernel in kernels:
                if not self._add(reason, definitions.names_for(kernel, self._map.by_operator)):
                    unlaunched.add(kernel)
        if inferred := definitions.using(reach.functions):
            self._add(reason, names_of(inferred, self._map.by_operator))
            reason.how.append(f"infers the shapes of {listed({each.name for each in inferred})}")
        elif not definitions.all and any(name.endswith("InferMeta") for name in reach.functions):
            reason.doubt = reason.doubt or "it infers shapes, and the checkout has no definitions that say whose"
        if len(reason.apis) > _COMMON:
            reason.doubt = reason.doubt or f"over {_COMMON} APIs reach it, and rare calls of the others may too"
        if unlaunched and reason.apis:
            reason.gaps.append(f"no API was seen to launch {listed(unlaunched)}")
        backends = {backend.upper() for backend in reach.backends}
        if self._device in _BACKENDS and backends and not backends & {"", "ALL_BACKEND", *_BACKENDS[self._device]}:
            reason.gaps.append(f"its kernels are for {listed(reach.backends)}, and this run is on the {self._device}")
        if self._order == 1 and (second := {kernel for kernel in reach.own if "_double_grad" in kernel}):
            reason.gaps.append(f"only --order 2 runs {listed(second)}")

    def _add(self, reason: Reason, operators: set[str]) -> bool:
        reason.apis |= self._map.named(place for name in operators for place in self._map.by_operator[name])
        return bool(operators)


def everything(paths: Sequence[str], why: str) -> Choice:
    """The choice where no map can be had."""
    return Choice([Reason(path, doubt=why) for path in paths if not is_inert(path)], [*filter(is_inert, paths)], None)


def is_inert(path: str) -> bool:
    return bool(_INERT.fullmatch(path))


def listed(names: Collection[str], most: int = 8) -> str:
    return ", ".join(sorted(names)[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
