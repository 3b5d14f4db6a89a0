"""Follows a changed file of C++ to the kernels that run its code: by who includes it, and by who calls that."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from apitest.changes.cpp_file import REGISTRATION, Part, Registration
from apitest.changes.cpp_tree import UNITS, CppTree

# What is written for single operators. All other code may run for any of them.
_OF_OPERATORS = ("paddle/phi/kernels/", "paddle/phi/infermeta/")
# What calls kernels, and is not run by an operator in eager mode on one device.
_ASIDE = re.compile(
    r"/(distributed|spmd_rules|inference|cinn|pir|ir|ir_adaptor|new_executor|primitive|jit|operators|tests?)/"
    r"|_test\.\w+$"
)
_CALL_OF_MACRO = re.compile(rb"\n([A-Z][A-Z\d_]+)\(")
# A change that reaches more files reaches nearly every API, and reading them all would only take time.
_MOST_FILES = 300


@dataclass
class Reach:
    # The kernels that the file registers itself, or would if it were not included by others; and their back ends.
    own: set[str] = field(default_factory=set)
    backends: set[str] = field(default_factory=set)
    including: set[str] = field(default_factory=set)
    calling: set[str] = field(default_factory=set)
    # All that runs the changed code.
    functions: set[str] = field(default_factory=set)
    # Why these may not be all, if so.
    doubt: str | None = None


def follow(tree: CppTree, path: str, earlier: list[bytes], in_definitions: Callable[[set[str]], bool]) -> Reach:
    """`earlier` are former versions of the file. `in_definitions` says if an operator's definition names a function."""
    reach = Reach()
    for version in (tree.parsed(path), *(tree.parse(path, each) for each in {*earlier} - {tree.data[path]})):
        reach.own.update(each.name for each in version.registrations)
        reach.backends.update(each.backend for each in version.registrations)
    whole = sorted(each for each in tree.includers(path) if each == path or not _is_aside(tree, each))
    if len(whole) > _MOST_FILES:
        reach.doubt = f"{len(whole) - 1:,} files include it"
        return reach
    waiting: deque[tuple[str, set[str]]] = deque()
    for each in whole:
        parsed, it = tree.parsed(each), "it" if each == path else f"{each} includes it, and"
        reach.including.update({registration.name for registration in parsed.registrations} - reach.own)
        reach.functions |= (names := _defined(parsed.parts))
        if parsed.unread and (each == path or each.endswith(UNITS)):
            reach.doubt = reach.doubt or f"{it} uses {min(parsed.unread)}, a macro that cannot be followed"
        # Whoever uses what a header defines includes it too.
        if not each.endswith(UNITS):
            continue
        if not parsed.registrations and not each.startswith(_OF_OPERATORS):
            reach.doubt = reach.doubt or f"{it} is code that any operator may run"
            continue
        has_users = parsed.registrations or in_definitions(names)
        if not (has_users or any(user != each for user, _ in _users(tree, each, names))):
            reach.doubt = reach.doubt or f"{it} registers no kernel, and no file names what it defines"
        waiting.append((each, names))
    _follow_calls(tree, reach, waiting, set(whole))
    return reach


def _follow_calls(tree: CppTree, reach: Reach, waiting: deque[tuple[str, set[str]]], whole: set[str]) -> None:
    met: dict[str, set[str]] = {}
    while waiting:
        for user, parts in _users(tree, *waiting.popleft()):
            if user in whole or _is_aside(tree, user):
                continue
            kernels = {part.name for part in parts if isinstance(part, Registration)}
            reach.calling |= kernels - reach.own - reach.including
            if user.endswith(UNITS) and not user.startswith(_OF_OPERATORS) and not tree.parsed(user).registrations:
                reach.doubt = reach.doubt or f"{user} calls it, and is code that any operator may run"
            elif new := _defined(parts) - met.setdefault(user, set()):
                met[user] |= new
                reach.functions |= new
                waiting.append((user, new))
        if len(met) > _MOST_FILES:
            reach.doubt = reach.doubt or f"over {_MOST_FILES} files call it"
            return


def _is_aside(tree: CppTree, path: str) -> bool:
    if path.startswith("paddle/phi/kernels/") or not (path.endswith(UNITS) and _ASIDE.search(path)):
        return False
    return b"_KERNEL(" not in tree.data[path]


def _defined(parts: list[Part]) -> set[str]:
    return {part.name for part in parts if part.defines and not isinstance(part, Registration)}


def _users(tree: CppTree, path: str, names: set[str]) -> Iterator[tuple[str, list[Part]]]:
    """The files that can see some of these definitions of a file, each with its parts that use one."""
    visible = {each: set(names) for each in tree.includers(path)}
    if path.endswith(UNITS):
        namesakes = tree.with_name(f"{path.rpartition('/')[2].partition('.')[0]}.h")
        for header in {*tree.included(path), *namesakes}:
            if _may_name(tree, header, names) and (declared := names & {p.name for p in tree.parsed(header).parts}):
                for each in tree.includers(header):
                    visible.setdefault(each, set()).update(declared)
        # A file may also declare a kernel for itself.
        for name in names:
            for each in tree.naming_kernel(name):
                visible.setdefault(each, set()).add(name)
    for each, seen in sorted(visible.items()):
        if _may_name(tree, each, seen):
            parts = tree.parsed(each).parts
            # Another back end's function of the same name is no caller.
            if using := [part for part in parts if part.defines and (part.words & seen) - {part.name}]:
                yield each, using


def _may_name(tree: CppTree, path: str, names: set[str]) -> bool:
    """Spares the parsing of most files. A macro can put a name together."""
    data = tree.data[path]
    if any(name.encode() in data for name in names):
        return True
    if not path.startswith(_OF_OPERATORS):
        return False
    return b"##" in data or not all(REGISTRATION.fullmatch(name.decode()) for name in _CALL_OF_MACRO.findall(data))
